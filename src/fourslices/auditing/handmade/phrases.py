"""Reduce a label to the few tokens that decide its meaning: P(new drug beats placebo) is `PROBABILITY T > C`."""

import re

from fourslices.auditing.handmade.groups import Names
from fourslices.auditing.handmade.labels import plain

_HIGH = r"(?:higher|greater|larger|bigger|more|above|over|high|großer|grösser|höher|mayor|supérieure?)"
_LOW = r"(?:lower|less|smaller|fewer|below|under|low|kleiner|niedriger|menor|inférieure?)"
STAGE = (
    r"(?:study|batch|day|week|month|stage|look|trial|step|slice|question|q|round|wave|part|update|experiment"
    r"|phase) ?\d+\w?"
)
_IDLE = (
    r"(?:\||given|after|conditional on)(?: seeing)?(?: the| all| both| our| these)* (?:data|evidence|results|counts)\b",
    rf"\b{STAGE}\b|^\(?\d[a-z]?[.)] |equal.tail(?:ed|s)?|two.sided|\bstrictly\b|\bh[01a]\b:|\(%\)|(?:in|as a?) ?%",
    r"\b(?:with|under|using) (?:a |the )?(?:[\w-]+ ){0,2}prior\b|\b(?:flat|uniform|informative|testing"
    r"|s[ck]eptical) prior\b(?! prob| mean)",
    r"\b\d[\d,]* (?:draws|simulations|samples|pairs)\b|\bno\. of|\(should[^)]*\)",
)
_PHRASES = (
    (r"(?:including|incl\.?|with|plus|counting) (?:the )?(?:ties|diagonal|equality)", "TIES"),
    (
        r"(?:excluding|excl\.?|without|not counting) (?:the )?(?:ties|diagonal|equality)|if (?:we "
        r"|you )?(?:choose|pick|ship)",
        "",
    ),
    (r"pdal", "PROBABILITY D >="),
    (r"ratio of (?:the )?(?:posterior )?means|relative (?:risk )?reduction", "UNKNOWN"),
    (r"absolute risk reduction|risk reduction|arr", "C - T"),
    (r"(?:twice|double)(?: as (?:high|large|good) as)?", "2 *"),
    (r"(?:monte.carlo|simulation|mc)(?: standard)? error|mcse", "ERROR"),
    (r"to beat", "BETTER THAN"),
    (r"(?:(?<=probability \()|(?<=probability of ))improvement(?=\)|$)", "BETTER"),
    (
        r"odds ratio|approx\w*|normal|h[pd][di]|highest (?:posterior )?density|shortest|conditional|given|if|log|ln",
        "UNKNOWN",
    ),
    (
        r"half|times|includ\w*|incl|p.value|observed|raw|mle|frequentist|confidence|error"
        r"|width|either|next (?:two|three|four|five|ten|[2-9]|\d\d+)",
        "UNKNOWN",
    ),
    (r"standard deviation|std\.? ?dev|st\.? ?dev|s\.?d|std|standardabweichung", "SD"),
    (r"variance|var|varianz", "VARIANCE"),
    (r"bayes'? factor|bf ?(?:01|10)?", "FACTOR"),
    (r"marginal likelihood|normali[sz]\w+ (?:constant|factor)|evidence|probability \( ?data ?\)|denominator", "TOTAL"),
    (r"(?:expected )?(?:loss|regret)(?! rate)", "LOSS"),
    (r"(?:largest|highest|max\w*|peak) (?:posterior )?probability", "LARGEST"),
    (r"most (?:likely|probable|plausible)|likeliest|mode|map|maximum a posteriori", "MODE"),
    (
        r"(?:best|point|bayes(?:ian)?) estimate(?! \(?(?:map|mode|median))|means?|average|avg|expect\w+"
        r"|mittel\w*|erwartungswert|moyenne|media|espérance",
        "MEAN",
    ),
    (r"median", "MEDIAN"),
    (r"(?:(?<=MODE  )|(?<=MEAN  )|(?<=MEDIAN  ))(?:share|fraction)", "V"),
    (r"(?<=FACTOR  )in favou?r of", ""),
    (r"estimated?", "ESTIMATE"),
    (r"predictive|next", "NEXT"),
    (r"coverage|content|really holds|actual probability", "CONTENT"),
    (r"percentile|quantile|quantil", "QUANTILE"),
    (r"\w*intervall?[eo]?|ci|cri", "INTERVAL"),
    (r"credible|bounds?|limits?|ends?|endpoints?|\w*grenze|borne", "END"),
    (r"(?:success|conversion|cure) probabilit\w+|probability of (?:success|heads)", "V"),
    (
        r"probabilit\w+|prob|pr|chances?|how likely|\w*wahrscheinlichkeit|probabilidad|share|fraction"
        r"|proportion of (?:draws|sim\w+|pairs)",
        "PROBABILITY",
    ),
    (r"odds", "ODDS"),
    (r"(?:number|count) of|how many|count", "COUNT"),
    (r"prior|a priori|before", "PRIOR"),
    (r"alpha|shape 1", "ALPHA"),
    (r"(?:above|below|off|under|over)(?: the |.)diagonal|triangle", "SIDE"),
    (r"no difference|no effect|null(?: hypothesis)?|diagonal|h0", "="),
    (
        rf"(?:{_HIGH} (?:than )?or equal(?: to)?|equal(?: to)? or {_HIGH}|at least(?: as (?:high|large"
        rf"|big))?|not? {_LOW}|or {_HIGH}|mindestens)",
        ">=",
    ),
    (
        rf"(?:{_LOW} (?:than )?or equal(?: to)?|equal(?: to)? or {_LOW}|at most|not? {_HIGH}|or {_LOW}"
        r"|up to|höchstens)",
        "<=",
    ),
    (
        r"at least as (?:good|effective|well)|not? worse|(?:better|superior) (?:than )?or (?:equal"
        r"|the same|tied)|(?:equal|as good) or better|or better",
        "NOT_WORSE",
    ),
    (r"not? better|worse (?:than )?or (?:equal|the same|tied)|(?:equal|the same) or worse|or worse", "NOT_BETTER"),
    (r"not equal|unequal|not the same|differs?|different", "<>"),
    (
        r"benefit|in favou?r of|better|best(?! (?:estimate|guess))|beats?|wins?(?! rate)|superior(?:ity)?"
        r"|outperforms?|improves|helps|ahead|(?:more|most) effective|besser|meilleure?|mejor",
        "BETTER",
    ),
    (r"harms?|worse|loses|inferior|less effective|behind|schlechter|pire|peor", "WORSE"),
    (r"equal(?:s|ly|ity)?|same|tied?|ties|identical|exactly|gleich|égale?s?|iguale?s?", "="),
    (r"positive (?:effect|difference|lift)", "D > 0"),
    (r"positive", "> 0"),
    (r"negative", "< 0"),
    (r"zero", "0"),
    (r"fair", "= 0.5"),
    (r"majority", "> 0.5"),
    (r"upper|ober\w*|top|max|maximum|right", "UPPER"),
    (r"low(?:er)?(?= +0\.[89]\d{11})|(?<=\d{12}  )low(?:er)?(?! than)", "LOWER"),
    (r"unter\w*|bottom|min|minimum|left", "LOWER"),
    (rf"{_HIGH}|exceed\w*|raises|increases|boosts", ">"),
    (rf"{_LOW}|lowers|reduces|decreases", "<"),
    (r"(?<=[<>]  )(?:with|on|for)", "WITH"),
    (r"minus", "-"),
    (r"relative (?:lift|uplift|improvement|difference|increase)|lift|uplift", "LIFT"),
    (r"relative risk|risk ratio|ratio|rr", "RATIO"),
    (r"absolute difference|abs", "SIZE"),
    (r"differen[czt]\w*|diff|delta|d|gap|gain|increase|improvement|advantage|effect|diferencia", "D"),
    (r"threshold|margin|cut.?off|target|benchmark|x|k", "X"),
    (r"not|no|non|never|nicht|neither", "UNKNOWN"),
    *((word, word.upper()) for word in ("between", "within", "by", "than", "and", "or", "from", "to", "against")),
    (r"vs|versus", "AGAINST"),
    (r"p|proportions?|rates?|risks?|bias", "V"),
)
_COMPILED = [(re.compile(rf"(?<![\w@])(?:{words})(?!\w)"), f" {token} ") for words, token in _PHRASES]
NUMBER = r"-?\d*\.?\d+(?:e-?\d+)?"
_TOKEN = re.compile(r"[A-Z_]+|@?[^\W\d]\w*|@\d|(?:(?<![\w)] )(?<![\w)])-|(?<=[<>=] )-)?\d*\.?\d+|<=|>=|<>|[-+*/^<>=|]")


def tokens_of(label: str, names: Names) -> str:
    """T and C are the groups, V a proportion, D the difference, and X a number that is in a cell of its own."""
    text = re.sub("|".join(_IDLE), " ", plain(label)).replace("!=", "<>").replace("=>", ">=")
    text = re.sub(r"(?<=\d), (?=[^,]*[<>=] ?\.?\d)", " and ", re.sub(r"(?<=\d),(?=\d)", ".", text)).replace(
        "pdal", "pdal "
    )
    text = re.sub(
        r"(\d*\.?\d+) ?(?:%|percentage points?|percent\b|points?\b|pp\b|pts?\b|(?:th|st|nd)\b)",
        lambda found: f"{float(found[1]) / 100:.12f} ",
        text,
    )
    text = re.sub(r"\b1/2\b|\b(?:one|a) half\b", "0.5", re.sub(r"(?<=[^\W\d]{3})-(?=tail|sided|end|level)", " ", text))
    for phrase, token in zip(names.phrases, "TC", strict=True):
        if phrase:
            text = re.sub(rf"(?<![\w@]){re.escape(phrase)}\b(?! dev)", f" {token} ", text)
    for pattern, token in _COMPILED:
        text = pattern.sub(token, text)
    found = []
    for token in _TOKEN.findall(" ".join(text.split())):
        if token[0] == "@" or (token[0].isalpha() and not token.isupper()):
            group = names.group_of(token)
            found += [] if group is None else ["TC"[group]]
        else:
            found.append(token)
    tokens = " ".join(found)
    tokens = re.sub(r"\b(?:V )*([TC])(?: V\b(?! [TC])| \1\b)*", r"\1", tokens)
    return re.sub(r"(?<!\S)([TCV=])(?: \1)+(?!\S)", r"\1", tokens)
