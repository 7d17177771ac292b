"""Keeps Streamlit from asking another host for this machine's address."""

from streamlit import net_util


def forbid_lookups() -> None:
    """Streamlit looks when a page of another origin connects, to let that page in if it is ours.

    No option turns that off without letting every origin in. With no address, it refuses the page.
    """
    vars(net_util).update(get_external_ip=lambda: None, get_internal_ip=lambda: None)
