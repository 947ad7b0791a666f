"""CPU time to render reports. Run from the checkout: python -m tests.benchmarks.reports"""

import time

from engine.report.evaluative import render_evaluative_report
from engine.report.lead import render_lead_report
from tests.support.comparisons import changed, evaluative_report, sample
from tests.support.reports import INTERVIEW, lead_report, reader, voice


def main():
    known = tuple(sample(f"{number}.wav", INTERVIEW) for number in range(199))
    for name, render, report in (
        ("Lead, one voice, first in the process", render_lead_report, lead_report(voice())),
        ("Lead, 200 voices, each a lead", render_lead_report, lead_report(*(voice(f"{n}.wav") for n in range(200)))),
        ("Evaluative", render_evaluative_report, evaluative_report()),
        ("Evaluative, 200 exhibits", render_evaluative_report, changed(evaluative_report(), "comparison.known", known)),
    ):
        start = time.process_time()
        pdf = render(report)
        print(f"{name:40}{time.process_time() - start:5.2f} s, {len(reader(pdf).pages)} pages")


if __name__ == "__main__":
    main()
