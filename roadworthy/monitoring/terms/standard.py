"""The one definition of the vocabulary."""

from roadworthy.monitoring.terms.averages import AVERAGES
from roadworthy.monitoring.terms.blame import BLAME
from roadworthy.monitoring.terms.choices import CHOICES
from roadworthy.monitoring.terms.goals import OUTCOMES
from roadworthy.monitoring.terms.presence import PRESENCE
from roadworthy.monitoring.terms.quantities import QUANTITIES
from roadworthy.monitoring.terms.safe_distances import RSS_PARAMETERS, SAFE_DISTANCES
from roadworthy.monitoring.terms.shield import INTERVENES, SHIELD_PARAMETERS
from roadworthy.monitoring.terms.states_and_events import EVENTS, PARAMETERS, STATES
from roadworthy.monitoring.vocabulary import Vocabulary

STANDARD = Vocabulary(
    (
        *QUANTITIES,
        *SAFE_DISTANCES,
        *STATES,
        *PRESENCE,
        *CHOICES,
        INTERVENES,
        *EVENTS,
        BLAME,
        *OUTCOMES,
        *AVERAGES,
        *PARAMETERS,
        *RSS_PARAMETERS,
        *SHIELD_PARAMETERS,
    )
)
