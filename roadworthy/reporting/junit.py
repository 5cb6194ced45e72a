"""JUnit XML from the rows of the summary, so that the two cannot disagree."""

import re
from collections import Counter
from xml.etree.ElementTree import Element, SubElement, tostring

from roadworthy.evaluation.summary import Summary
from roadworthy.monitoring.verdict import Verdict

JUNIT = "TESTS-roadworthy.xml"

_TAGS = {Verdict.FAILED: "failure", Verdict.INCONCLUSIVE: "error", Verdict.ERROR: "error"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def junit_xml(summary: Summary) -> bytes:
    rows = summary.results
    tags = Counter(_TAGS.get(row.verdict) for row in rows)
    suite = Element(
        "testsuite",
        name="Roadworthy",
        tests=str(len(rows)),
        failures=str(tags["failure"]),
        errors=str(tags["error"]),
        skipped="0",
    )
    for row in rows:
        case = SubElement(suite, "testcase", classname=row.feature, name=f"{row.scenario} [{row.agent}]")
        if row.verdict in _TAGS:
            SubElement(case, _TAGS[row.verdict], type=row.verdict.value, message=row.message)
        SubElement(case, "system-out").text = row.message
    return _NOT_XML.sub("?", tostring(suite, encoding="unicode")).encode()
