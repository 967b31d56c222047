"""What has changed. The record, a `Trend`, is made where the previous runs are: by the rules."""

from confusion._features.time import findings
from confusion._result.plan import Analysis

TIME = Analysis(key="time", finders=(findings.changed,))
