"""What a column's name hints at. A hint alone decides nothing: the values must agree."""

import re
from dataclasses import dataclass

DATE = (
    r"(?i)^(\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}:\d{2}|\d{4}-(\d{2}|q\d)$|"
    r"(\d{1,2}[- ])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-. ]+\d)"
)

_THINGS = "sample|subject|patient|participant|respondent|person|customer|animal|specimen|case|record|row|obs"
_GROUPS = "class|group|cluster|batch|sex|gender|species|category|code"
_PATTERNS = {
    "identifier": (
        r"(.* )?(id|uid|identifier|barcode|mrn|zip|zipcode|postcode)|id \D.*|(hh|subj|pat|[cprsu])id|"
        rf"unnamed \d+|\w{{3,}}(nr|nummer)|.* (no|nr)|({_THINGS}) ?(id|num|number)"
    ),
    "serial": rf"{_THINGS}|no|nr|number|index|idx|rownames|",
    "group": (
        rf"(.* )?({_GROUPS})|label|target|type|origin|region|site|plate|block|treatment|condition|"
        r"diagnosis|outcome|cultivar|genotype|cohort|replicate|rep|country|digit"
    ),
    "year": r"(.* )?(year|yr|jahr|année|año)",
    "date": r"(.* )?(date|datum|timestamp|datetime|time|time period|epoch)",
    "calendar": r"month|day|weekday|hour|quarter|week",
    # What stands in the corner of a table, above the names of its rows.
    "heading": rf"({_THINGS}|country|name|id|variable|gene|protein|compound|otu|year|date)( ?(id|name))?",
    "axis": r"(wave ?(length|number)|raman shift|m ?z|ppm|nm|cm 1|energy|frequency|2 ?theta|time)( .*)?",
    # A number about a gene or a peak, in a table whose other columns are samples.
    "descriptor": r"(gene )?(start|end|length)|chr|chromosome|pos|position|entrez.*|\w+ id|m ?z|rt|mw",
}
_COMPILED = {hint: re.compile(pattern) for hint, pattern in _PATTERNS.items()}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")


@dataclass(frozen=True)
class Name:
    words: str

    @classmethod
    def of(cls, name: str) -> Name:
        """`SampleID` and `sample_id` both become "sample id"; `acidity` stays one word."""
        return cls(" ".join(_WORD.findall(name)).lower())

    def suggests(self, hint: str) -> bool:
        return _COMPILED[hint].fullmatch(self.words) is not None
