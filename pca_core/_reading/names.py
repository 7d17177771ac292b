"""What a column's name says about its content."""

import re
from dataclasses import dataclass

_THINGS = (
    "sample|subject|patient|participant|respondent|person|student|customer|client|user|employee|"
    "animal|mouse|specimen|case|record|row|item|order|account|product|obs|observation|entry|line|"
    "trial|run|plot|individual|member|household|passenger|player|gene|serial|invoice|ticket|probe|"
    "subj|pat|resp|response|movie|well|lab"
)
_CLASSES = (
    "class|classe|klasse|label|target|group|grp|gruppe|groupe|grupo|cluster|category|type|species|"
    "batch|sex|gender|origin|region|site|plate|treatment|condition|diagnosis|outcome|cultivar|"
    "variety|genotype|cohort|block|replicate|rep|status|code|country|state|lot|arm|lane|chr|"
    "chromosome|ethnicity|race|channel|digit|" + _THINGS
)
_SERIAL = "no|nr|num|number|code|key|index|idx|ref"
_UNITS = "g|kg|mg|mm|cm|m|ml|ms|ns|s|kcal|usd|eur"
_QUANTITIES = (
    "counts?|total|per|score|rating|mean|avg|sum|size|level|dose|age|years|q|likert|mass|weight|"
    "price|income|revenue|sales|cost|last|temp|temperature|height|depth|length|width|elevation|"
    "altitude|distance|speed|pressure|volume|area"
)
_SURELY_GROUP = r"(.* )?(class|group|cluster|batch|sex|gender|species|code)"
_PATTERNS = {
    "identifier": (
        r"(.* )?(id|uid|uuid|guid|identifier|barcode|mrn|accession|sku|zip|zipcode|postcode|isbn)"
        r"|(.* )?(ssn|fips|phone)|id \D.*|(hh|[cdeghprsu])id|unnamed \d+|.* nr|\w+nummer"
        rf"|({_THINGS}) ?(id|{_SERIAL})|(.* )?(id|zip|postal|phone|code) ({_SERIAL})"
    ),
    "counter": rf"{_THINGS}|{_SERIAL}|n|s no|sl no|sr no|rownames|seqn|",
    "year": r"(.* )?(year|yr|yyyy|jahr|année|annee|año|ano|anno|jaar|vintage|season)( .*)?",
    "just_year": r"((model|birth|fiscal|calendar|survey|study) )?(year|yr|jahr|année|año|anno|jaar)",
    "date": r"(.* )?(date|datum|fecha|timestamp|datetime|time|day|epoch|ts|dob|created)( .*)?",
    "calendar": r"month|day|weekday|hour|quarter|week|day of (week|month|year)|doy",
    "group": rf"(.* )?({_CLASSES})( ({_SERIAL}|id))?",
    "surely_group": _SURELY_GROUP,
    # What stands in the corner of a table, above the names of its rows.
    "heading": (
        rf"({_THINGS}|country|region|state|city|name|label|id|variable|feature|protein|compound|"
        r"species|site|station|wavelength|wavenumber|mz|m z|time|year|date|entrez|otu)( ?(id|name))?"
    ),
    # A number about a gene or a peak, in a table whose other columns are samples.
    "descriptor": (
        r"(gene |transcript )?(start|end|stop|length|width)|chr|chromosome|pos|position|entrez.*|"
        r"\w+ id|mz|m z|rt|retention time|mw"
    ),
    # The last word decides: "age group" and "price id" are no amounts.
    "amount": (
        rf"(?!({_SURELY_GROUP}|.* id)$)"
        rf"((.* )?({_UNITS}|{_QUANTITIES})( .*)?|(n|num|number|no) .*|item \d+)"
    ),
}
_COMPILED = {hint: re.compile(pattern) for hint, pattern in _PATTERNS.items()}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")


@dataclass(frozen=True)
class Name:
    words: str

    @classmethod
    def of(cls, name: str) -> "Name":
        """`SampleID` and `sample_id` both become "sample id"; `acidity` stays one word."""
        return cls(" ".join(_WORD.findall(name)).lower())

    def suggests(self, hint: str) -> bool:
        return _COMPILED[hint].fullmatch(self.words) is not None
