"""The one definition of the vocabulary."""

from roadworthy.monitoring.averages import AVERAGES
from roadworthy.monitoring.blame import BLAME
from roadworthy.monitoring.choices import CHOICES
from roadworthy.monitoring.outcomes import OUTCOMES
from roadworthy.monitoring.presence import PRESENCE
from roadworthy.monitoring.quantities import QUANTITIES
from roadworthy.monitoring.safe_distances import RSS_PARAMETERS, SAFE_DISTANCES
from roadworthy.monitoring.shield_terms import INTERVENES, SHIELD_PARAMETERS
from roadworthy.monitoring.situations import EVENTS, PARAMETERS, STATES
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
