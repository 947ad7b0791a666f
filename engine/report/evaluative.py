"""The evaluative report of one comparison under stated propositions."""

from dataclasses import replace
from pathlib import Path

from engine.domain.comparisons import PLDA, EvaluativeReport, Person
from engine.domain.wording import clock, cost, lr_meaning, lr_number, measured_against, percent, seconds
from engine.report import parts
from engine.report.appendix import appendix, is_sensitive
from engine.report.document import Identity, render
from engine.report.guards import CannotIssue, affirmation_of, blockers, validation_blockers
from engine.report.layout import FINE, STRONG, Cell, Flow
from engine.report.parts import columns, labelled, moment
from engine.report.phonetics import Phonetics
from engine.report.population_match import print_matches
from engine.report.samples import Recordings
from engine.report.scale import scale_rows, step_of, support_sentence
from engine.report.signature_boxes import signature_boxes
from engine.report.templates import Template, template_of


def render_evaluative_report(report: EvaluativeReport, template: Template | Path | str = "evaluative") -> bytes:
    """A draft is watermarked. Any other report raises `CannotIssue` unless it passes every guard."""
    template = template_of(template, "evaluative")
    if not report.draft and (found := blockers(report, template)):
        raise CannotIssue(found)
    return _Evaluative(report, template).render()


def _person(person: Person) -> Cell:
    return person.name, person.role, person.qualifications


class _Evaluative:
    def __init__(self, report: EvaluativeReport, template: Template) -> None:
        self.report, self.template, self.say = report, template, template.say
        self.comparison, self.lr = report.comparison, report.comparison.lr
        self.recordings = Recordings(report, self.say)
        self.phonetics = Phonetics(report.phonetics, self.recordings.marks, self.say) if report.phonetics else None
        self.has_scale = not any(validation_blockers(self.comparison.validation, template))

    def render(self) -> bytes:
        report, recordings = self.report, self.recordings
        reference = self.say("front.reference", number=report.number, version=report.version)
        synthetic = any(exhibit.synthetic for exhibit in recordings.marks)
        identity = Identity(
            reference, report.case, report.examiner.name, report.issued_at, report.software, synthetic, report.draft
        )
        sections = {
            "summary": self.summary,
            "examiner": self.examiner,
            "request": self.request,
            "exhibits": recordings.exhibits,
            "propositions": self.propositions,
            "conditions": recordings.conditions,
            "speech": recordings.speech,
            "method": self.method,
            "data": self.data,
            "validation": self.validation,
            "result": self.result,
            "history": recordings.history,
            "limits": lambda flow: flow.bullets([*report.limitations, *parts.limits(self.say)]),
            "declarations": self.declarations,
            "record": self.record,
            "appendix": lambda flow: appendix(flow, report, self.say),
            "glossary": lambda flow: flow.bullets(parts.phrases(self.say, "glossary")),
        }
        order = list(self.template.sections)
        if self.phonetics:
            order.insert(order.index("speech") + 1, "phonetics")
            sections["phonetics"] = self.phonetics.section
        return render(replace(self.template, sections=tuple(order)), identity, self.front, sections)

    def front(self, flow: Flow) -> None:
        report, say = self.report, self.say
        number = say("front.number", number=report.number, version=report.version)
        when = {"drafted" if report.draft else "issued": moment(report.issued_at)}
        who = {"requester": report.requester, "examiner": report.examiner.name}
        flow.facts(labelled(say, case=report.case, number=number, **who, **when))
        if old := report.replaces:
            flow.box(say("front.replaces", number=old.number, version=old.version), old.reason)

    def summary(self, flow: Flow) -> None:
        report, say = self.report, self.say
        flow.label(say("question.asked"))
        flow.paragraph(self.asked(), space=1, keep=True)
        self.both_propositions(flow)
        flow.paragraph(
            say("summary.population", population=self.comparison.propositions.population or say("word.not_recorded"))
        )
        flow.label(say("question.found"))
        self.finding(flow)
        flow.label(say("question.strength"))
        flow.paragraph(self.strength(), space=1)
        flow.paragraph(self.recordings.origin() if report.found_by else "")
        flow.paragraph(say("summary.listening") if report.listening and not report.listening.is_clear else "")
        flow.paragraph(say("summary.disagreement") if report.review and not report.review.agrees else "")
        flow.paragraph(say("summary.warnings") if self.comparison.validation.warnings else "")
        flow.paragraph(say("summary.sensitive") if is_sensitive(report, self.template.scale) else "")
        flow.label(say("question.not_meant"))
        flow.bullets(parts.phrases(say, "not_meant"))
        if self.phonetics:
            self.phonetics.summary(flow)

    def asked(self) -> str:
        say, questioned = self.say, self.comparison.questioned
        file = questioned.exhibit.name + (f", {number}" if (number := questioned.details.number) else "")
        start, speech = clock(questioned.speech.ranges[0][0]), seconds(questioned.conditions.net_speech_s)
        sentences = [
            say("summary.compared", file=file, suspect=self.comparison.suspect),
            say("summary.speaker", start=start, speech=speech),
        ]
        if description := questioned.details.speaker.strip().rstrip("."):
            sentences.append(say("summary.described", description=f"“{description}”."))
        return " ".join([*sentences, say("summary.propositions")])

    def both_propositions(self, flow: Flow) -> None:
        propositions = self.comparison.propositions
        flow.paragraph(propositions.same, space=3, bullet="A")
        flow.paragraph(propositions.different, space=3, bullet="B")

    def finding(self, flow: Flow) -> None:
        say = self.say
        words = support_sentence(self.lr.log10, self.template.scale, say) if self.has_scale else say("support.withheld")
        flow.box(words, lr_meaning(self.lr, say))

    def strength(self) -> str:
        say, scale, validation = self.say, self.template.scale, self.comparison.validation
        sentences = [say("summary.ratio", lr=lr_number(self.lr.log10)), measured_against(validation, say)]
        if self.lr.is_bounded:
            sentences.append(say("summary.ceiling", speakers=f"{validation.trials.speakers:,}"))
        low, high = map(lr_number, self.lr.log10_interval)
        if low != high:
            sentences.append(say("summary.range", low=low, high=high))
        if self.has_scale and len({step_of(end, scale) for end in self.lr.log10_interval}) > 1:
            sentences.append(say("summary.straddles"))
        return " ".join(sentences)

    def examiner(self, flow: Flow) -> None:
        report, say = self.report, self.say
        examiner = report.examiner
        rows = labelled(say, examiner=(examiner.name, examiner.role), qualifications=examiner.qualifications)
        rows += [(say("label.assistant"), _person(each)) for each in report.assistants]
        rows += [] if report.assistants else labelled(say, assistant=say("review.nobody"))
        for review in filter(None, (report.review, *report.other_reviews)):
            dissent = "review.disagreed" if review.of_another_comparison else "review.disagrees"
            verdict = say("review.agrees" if review.agrees else dissent, time=moment(review.at))
            rows += labelled(say, reviewer=_person(review.reviewer), review=f"{verdict}\n{review.remarks}".strip())
            rows += labelled(say, checked="\n".join(f"• {point}" for point in review.checked))
        if not report.review:
            rows += labelled(say, review=say("review.none"))
        flow.facts(rows)

    def request(self, flow: Flow) -> None:
        report, say = self.report, self.say
        missing = say("word.not_recorded")
        dates = {"requested": str(report.requested_on or missing), "compared": moment(self.comparison.compared_at)}
        flow.facts(labelled(say, requester=report.requester or missing, **dates))
        flow.label(say("request.request"))
        flow.paragraph(report.request or missing, space=1)
        flow.label(say("request.information"))
        flow.paragraph(report.information or missing, space=1)
        flow.paragraph(say("request.changes"))

    def propositions(self, flow: Flow) -> None:
        self.both_propositions(flow)
        flow.label(self.say("data.relevant"))
        flow.paragraph(self.comparison.propositions.population or self.say("word.not_recorded"), space=1)

    def method(self, flow: Flow) -> None:
        say, scorer = self.say, self.comparison.scorer
        steps = [say("method.speech"), say("method.embedding"), say("steps.centring") * self.comparison.centred]
        steps.append(say("steps.plda") if scorer == PLDA else say("steps.other", scorer=scorer))
        flow.paragraph(say("steps.automatic"), keep=True)
        flow.bullets(filter(None, [*steps, say("method.calibration"), say("method.bounds")]))
        flow.facts([*parts.system_facts(say, self.comparison.system, self.report.software), *self.comparison.settings])

    def data(self, flow: Flow) -> None:
        say, validation = self.say, self.comparison.validation
        flow.paragraph(say("data.generic" if validation.generic else "data.about"), keep=True)
        flow.facts(
            labelled(
                say,
                training=self.comparison.system.speech,
                validation=(validation.name, validation.sha256),
                population=validation.population,
                two_occasions=f"{validation.speakers_on_two_occasions:,}",
                holds_suspect=say("word.yes" if validation.holds_suspect else "word.no"),
                simulation="\n".join(validation.simulation),
            )
        )
        print_matches(flow, validation.matches, say)
        flow.label(say("data.relevance"))
        flow.paragraph(validation.relevance or say("word.not_recorded"), space=1)

    def validation(self, flow: Flow) -> None:
        say, validation = self.say, self.comparison.validation
        trials = parts.Trials(validation.trials, say)
        trials.describe(flow)
        low, high = map(cost, validation.cllr_interval)
        flow.paragraph(f"{say('data.cllr_interval', low=low, high=high)} {say('validation.terms')}")
        twice, speakers = validation.speakers_on_two_occasions, f"{validation.trials.speakers:,}"
        unseen = percent(1 - 0.05 ** (1 / max(twice, 1)))  # the one-sided Clopper-Pearson limit for no errors
        flow.paragraph(say("data.independent", twice=f"{twice:,}", speakers=speakers, rate=unseen))
        if validation.warnings:
            flow.label(say("data.warnings"))
            flow.bullets(validation.warnings)
        trials.plot(flow, self.lr.log10, say("data.marked", speakers=speakers))

    def result(self, flow: Flow) -> None:
        say, lr, scale = self.say, self.lr, self.template.scale
        self.finding(flow)
        flow.paragraph(self.strength())
        if self.has_scale:
            flow.label(say("scale.heading"))
            flow.paragraph(say("scale.about"), space=1, keep=True)
            step = abs(step_of(lr.log10, scale))
            rows = [
                [*row, say("plot.case") if index == step else ""] for index, row in enumerate(scale_rows(scale, say))
            ]
            flow.table([*columns(say, "lr_or_inverse", "support"), ""], rows, (3, 3, 2), {step})
        if self.phonetics:
            self.phonetics.conclusion(flow)

    def declarations(self, flow: Flow) -> None:
        report, say = self.report, self.say
        for key, label in self.template.statements.items():
            flow.label(label)
            flow.paragraph(dict(report.statements).get(key) or say("word.not_recorded"), space=1)
        flow.label(say("declarations.heading"))
        for number, declaration in enumerate(self.template.declarations.values(), 1):
            flow.paragraph(declaration, space=5, keep=True, bullet=str(number))
            if affirmed := affirmation_of(report, declaration):
                flow.paragraph(
                    say("declarations.affirmed", name=affirmed.by, time=moment(affirmed.at)), FINE, 0, bullet=" "
                )
            else:
                flow.paragraph(say("declarations.not_affirmed"), STRONG, 0, bullet=" ")
        if not report.draft:
            flow.keep_with_next()
            reviewers = [report.review.reviewer.name] if report.review and report.review.agrees else []
            signature_boxes(flow, say, [report.examiner.name, *reviewers])

    def record(self, flow: Flow) -> None:
        report = self.report
        replaced = report.replaces.sha256 if report.replaces else ""
        parts.record(flow, self.template, report.audit_head, comparison=self.comparison.id, replaced=replaced)
        if report.draft and (found := blockers(report, self.template)):
            flow.label(self.say("record.blockers"))
            flow.bullets(blocker.text for blocker in found)
