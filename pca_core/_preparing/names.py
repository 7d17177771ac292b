"""What a column's name says about its content."""

import re
from dataclasses import dataclass

_THINGS = (
    "sample|subject|patient|participant|respondent|person|student|customer|client|user|employee|"
    "animal|mouse|specimen|case|record|row|item|order|account|product|obs|observation|entry|line|"
    "trial|run|plot|individual|member|household|passenger|player|gene|serial|invoice|ticket|probe"
)
_CLASSES = (
    "class|classe|klasse|label|target|group|grp|gruppe|groupe|grupo|cluster|category|type|species|"
    "batch|sex|gender|origin|region|site|plate|treatment|condition|diagnosis|outcome|cultivar|"
    "variety|genotype|cohort|block|replicate|rep|status|code|country|state|lot|arm|lane|chr|"
    "chromosome|ethnicity|race|channel|digit|" + _THINGS
)
_SERIAL = "no|nr|num|number|code|key|index|idx|ref"
_PATTERNS = {
    "identifier": (
        rf"(.* )?(id|uid|uuid|guid|identifier|barcode|zip|zipcode|postcode|isbn|ssn|fips|phone)( \d+)?"
        rf"|id .*|({_THINGS}) ?(id|{_SERIAL})|(.* )?(id|zip|postal|phone|code) ({_SERIAL})|unnamed \d+"
    ),
    "counter": rf"{_THINGS}|{_SERIAL}|s no|sl no|sr no|rownames|seqn|",
    "year": r"(.* )?(year|yr|yyyy|jahr|année|annee|año|ano|anno|jaar|vintage|season)( .*)?",
    "just_year": r"((model|birth|fiscal|calendar|survey|study) )?(year|yr|jahr|année|año|anno|jaar)",
    "date": r"(.* )?(date|datum|fecha|timestamp|datetime|time|day|epoch|ts|dob|created)( .*)?",
    "calendar": r"month|day|weekday|hour|quarter|week|day of (week|month|year)|doy",
    "group": rf"(.* )?({_CLASSES})( ({_SERIAL}|id))?",
    "amount": (
        r"(.* )?(n|num|number|count|counts|total|per|score|rating|mean|avg|sum|size|level|dose|age|"
        r"years|q|likert|g|kg|mg|mm|cm|m|ml|ms|s|kcal|usd|eur|mass|weight|price)( .*)?|item \d+"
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
