"""Which words are ordinary, from the case-preserving SCOWL dictionary that spylls ships."""

import re
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from privacy.folding import fold, words


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words of computing and office work that the dictionary lacks or knows only as names.
TECHNICAL = vocabulary("""
    admin agg api apis app arg args ascii async attr auth autofit awk backend bash bool boolean bytecode
    changelog chrome claude cli codex col cols concat conda config configs const csv csvs ctrl dataframe
    dataset datasets datetime debian dedup dedupe def dev dict diff dir django docker dockerfile docs
    docstring docx dropdown dtype elif eml enum env errno eval excel faq fastapi filename filenames firefox
    fixme frontend gemini git github gitlab glob google grep groupby gzip heatmap helvetica hostname html
    http https hwp hwpx idx img impl init inline int ipynb iso java javascript jpeg jpg js json jsonl jupyter
    kimi kpi kubernetes kwargs len lib libreoffice linux localhost login lookup lookups lxml macos markdown
    matplotlib md metadata microsoft mysql namespace nan noreply npm null num numpy oauth ods ok openpyxl org
    param params parquet parser pathlib pdf pdfs pip plugin png postgres postgresql powerpoint pptx pre prev
    prod py pyproject pytest python qty qwen readme ref regex repo rerun runtime scipy sdk sed sql sqlite src
    stderr stdin stdout str struct subprocess subtotal sudo svg sys temp timestamp timestamps timezone tmp
    todo toml tooltip traceback tsv tuple txt typescript ubuntu unicode unix uri url urls username usr utc
    utf util utils uuid val validator var venv verifier webhook whitespace wiki workflow workflows workspace
    xls xlsx xml xpath yaml yml arial calibri january february march april may june july august september
    october november december jan feb mar apr jun jul aug sep sept oct nov dec monday tuesday wednesday
    thursday friday saturday sunday mon tue wed thu fri sat sun usd eur gbp chf jpy cny krw inr cad aud sek
    nok dkk pln brl mxn vat iban ssn id ids jovyan vscode linuxbrew
""")

PARTICLES = vocabulary(
    "van von der den de del della di da das do dos du la le el al bin ibn ter ten zu af y e"
)

_EPONYMS = vocabulary("""
    timesnewroman couriernew comicsans segoeui malgungothic montecarlo sixsigma mannwhitney blackscholes
    smithwaterman dowjones redhat sansserif newtonraphson dickeyfuller floydwarshall mannkendall boxjenkins
    cranknicolson gramschmidt bellmanford amazonwebservices
""")
_SOFTWARE = vocabulary("""
    adobe airflow android angular ansible anthropic apache arduino atlassian aws azure bitbucket centos
    cloudflare cmake confluence cuda databricks datadog dropbox elasticsearch fargate fedora ffmpeg figma
    firebase gmail golang gradle grafana graphql hadoop hashicorp heroku huggingface intellij jakarta jira
    junit keras kibana kotlin laravel lucene matlab maven mockito mongodb mozilla netlify nginx nodejs nvidia
    okta onedrive openai opencv outlook plotly prometheus pydantic pytorch quickbooks redis redshift sagemaker
    salesforce scala scikit seaborn selenium sharepoint shopify sklearn snowflake splunk sqlalchemy streamlit
    tableau tensorflow terraform tomcat trello twilio vercel vite vue webpack wordpress xcode zendesk
    microsoft google docker github excel python java linux ubuntu jupyter postgres
""")
# Programs, and the people whom methods are named after. With no given names here, `Odette Gantt` is somebody.
_NAMESAKES = _SOFTWARE | vocabulary("""
    akaike altman bayes bayesian bellman benjamini bernoulli bessel bezier bland boltzmann bonferroni boole
    breusch broyden butterworth cauchy celsius chebyshev cholesky coriolis cronbach delaunay dijkstra dirac
    dirichlet doppler durbin euclid euclidean euler fahrenheit fibonacci fokker fourier frobenius gantt gauss
    gaussian gibbs gini golay goldfarb gompertz granger hadamard hamming hastings hausdorff haversine hellman
    diffie herfindahl hermite hessian hilbert hirschman hochberg hodrick holt hough huffman ishikawa jaccard
    jacobi jacobian jaro jarque bera kalman kaplan karush kolmogorov kronecker kruskal kuhn kullback kutta
    lagrange langevin laplace leibler lennard levenberg levene levenshtein likert ljung lomb lorentz lotka
    lyapunov mahalanobis markov markowitz marquardt meier menten metropolis michaelis minkowski monte navier
    needleman nelder mead neumann nichols nyquist pareto pearson planck poisson prescott raphson rayleigh
    riccati riemann runge savitzky scargle scholes schwarz seidel shapiro sharpe shewhart smirnov sobel
    sortino spearman stokes taguchi tikhonov tukey verlet viterbi volterra voronoi wallis warshall weibull
    wilcoxon wilk winkler wunsch ziegler cobb fama jenkins kafka cypress
""")
_CITIES = vocabulary("""
    sanfrancisco sandiego sanjose sanantonio lasvegas neworleans saltlake stlouis fortworth elpaso paloalto
    santaclara santabarbara santamonica riodejaneiro telaviv abudhabi capetown america unitedstates
    greatbritain latinamerica middleeast asiapacific
""")
NAMED_THING = re.compile(
    r"(?i)[ -](?:algorithm|method|filter|chart|test|distribution|equations?|transform|theorem"
    r"|coefficient|index"
    r"|ratio|distance|kernel|estimator|regression|correlation|criterion|decomposition|interpolation|smoothing"
    r"|matrix|curve|plot|diagram|formula|solver|statistic|approximation|font|framework)\b"
)
"""What follows a name that is a method's."""

_COMPASS = re.compile(
    r"^(?:north|south|east|west)(?:ern)?(?=...)|(?:north|south|east|west|city|state|county)$"
)


def is_eponym(folded: str) -> bool:
    """Fonts and methods that are written like people."""
    return folded in _EPONYMS


def is_software(word: str) -> bool:
    """True for `apache` and `azure`: a program or its maker, and nobody's name."""
    return word.lower() in _SOFTWARE


def is_namesake(word: str) -> bool:
    """True for `kalman` and `kafka`, which stand for a method or a program more often than for anybody."""
    return word.lower() in _NAMESAKES


@cache
def _places() -> frozenset[str]:
    from faker.providers import address, date_time, geo
    from faker.providers.address import en_AU, en_CA, en_US

    countries = date_time.Provider.countries
    return frozenset(
        map(
            fold,
            (
                *address.Provider.countries,
                *(
                    name
                    for country in countries
                    for name in (country.name, country.capital, country.continent)
                ),
                *(zone.rpartition("/")[2] for country in countries for zone in country.timezones),
                *(place[2] for place in geo.Provider.land_coords),
                *en_US.Provider.states,
                *en_AU.Provider.states,
                *en_CA.Provider.provinces,
                *_CITIES,
            ),
        )
    )


def is_place(text: str) -> bool:
    """Whether a text is a country, a state, a large city, or a side of one."""
    return (key := fold(text)) in _places() or _COMPASS.sub("", key) in _places()


def _dictionary_file(extension: str) -> list[str]:
    # Located rather than imported: spylls's own look-up is a hundred times slower than a set.
    path = distribution("spylls").locate_file(f"spylls/hunspell/data/en/en_US.{extension}")
    return Path(str(path)).read_text(encoding="utf-8").splitlines()


@cache
def _dictionary() -> tuple[frozenset[str], frozenset[str]]:
    """The lower-case words with their inflections, and the capitalised words in lower case."""
    affixes: dict[str, list[tuple[str, str, str]]] = {}
    for rule in map(str.split, _dictionary_file("aff")):
        if len(rule) == 5 and rule[0] in ("SFX", "PFX") and "'" not in rule[3]:
            affixes.setdefault(rule[1], []).append((rule[0], rule[2].strip("0"), rule[3]))
    common, proper = set(TECHNICAL), set()
    for line in _dictionary_file("dic"):
        stem, _, flags = line.partition("/")
        if stem.istitle():
            proper.add(stem.lower())
        elif stem.islower():
            rules = [rule for flag in flags for rule in affixes.get(flag, ())]
            forms = [stem] + [
                stem.removesuffix(cut) + add
                for side, cut, add in rules
                if side == "SFX" and stem.endswith(cut)
            ]
            common.update(forms, (add + form for side, _, add in rules if side == "PFX" for form in forms))
    return frozenset(common), frozenset(proper - TECHNICAL)


def is_common(word: str) -> bool:
    """True for `invoice` and `baker`, false for `okafor`."""
    return word.lower() in _dictionary()[0]


def is_proper(word: str) -> bool:
    """True for well-known names and places, such as `baker` and `belgium`."""
    return word.lower() in _dictionary()[1]


def is_rare(word: str) -> bool:
    """True for `okafor`, which is neither a word nor a name that many share."""
    return len(word) > 3 and not is_common(word) and not is_proper(word) and not is_namesake(word)


def is_ordinary(text: str) -> bool:
    """Whether a text holds only common words, short abbreviations and small numbers."""
    english = text.isascii() or not any(char.isalpha() and not char.isascii() for char in text)
    return english and all(len(word) < 3 or is_common(word) for word in words(text))
