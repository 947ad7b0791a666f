"""The investigative report of a database search. It states likelihood ratios, and has no verbal scale."""

from collections.abc import Sequence
from pathlib import Path

from engine.domain.searches import LEAD_LOG10_LR, Candidate, ExhibitFacts, LeadReport, VoiceResult
from engine.domain.wording import chance_hits_text, lr_interval, lr_number, lr_sentence, lr_text, percent
from engine.report import parts
from engine.report.document import Identity, render
from engine.report.layout import SMALL, Cell, Flow
from engine.report.parts import columns, labelled
from engine.report.templates import Template, template_of

_VOICES_ON_FIRST_PAGE = 4


def render_lead_report(report: LeadReport, template: Template | Path | str = "lead") -> bytes:
    """`template` is a loaded one, a shipped one's name, or a path."""
    return _Lead(report, template_of(template, "lead")).render()


class _Lead:
    def __init__(self, report: LeadReport, template: Template) -> None:
        self.report, self.template, self.say = report, template, template.say
        self.search, self.voices = report.search, report.search.voices
        self.records = {exhibit: record for exhibit, *record in report.calls}
        self.marks = parts.exhibit_marks(
            (call.exhibit for voice in self.voices for call in voice.calls),
            (exhibit for voice in self.voices for candidate in self.listed(voice) for exhibit, _ in candidate.known),
        )
        self.strongest_first = sorted(
            (voice for voice in self.voices if voice.candidates),
            key=lambda voice: (not self.leads(voice), -(self.leads(voice) or voice.candidates)[0].lr.unbounded_log10),
        )
        self.trials = {each: parts.Trials(each, self.say) for each in report.validations if each}

    def leads(self, voice: VoiceResult) -> list[Candidate]:
        """Returns the voice's leads that still stand."""
        return [one for one in voice.candidates if one.lead and one not in self.dismissed(voice)]

    def dismissed(self, voice: VoiceResult) -> list[Candidate]:
        return [
            one for one in voice.candidates if one.lead and (voice.voice_id, one.suspect_id) in self.report.dismissed
        ]

    def listed(self, voice: VoiceResult) -> list[Candidate]:
        return [one for one in voice.candidates if one.lead or one.possible or self.report.non_leads]

    def verdict(self, voice: VoiceResult, candidate: Candidate) -> str:
        pair = voice.voice_id, candidate.suspect_id
        if pair in self.report.dismissed:
            return self.say("results.verdict_dismissed")
        return self.say("results.verdict_follow_up") if pair in self.report.followed_up else ""

    def call_details(self, exhibit: ExhibitFacts) -> list[str]:
        """Returns the lines that give a call's time and numbers, as far as its record has them."""
        stated = zip(("time", "from", "to"), self.records.get(exhibit, ()), strict=False)
        return [self.say(f"results.call_{key}", text=text) for key, text in stated if text]

    def render(self) -> bytes:
        report = self.report
        synthetic = any(exhibit.synthetic for exhibit in self.marks)
        reference = self.say("page.reference", number=report.number)
        identity = Identity(
            reference,
            report.case,
            report.examiner,
            report.issued_at,
            report.software,
            synthetic,
            draft=not report.number,
        )
        sections = {
            "summary": self.summary,
            "results": self.results,
            "exhibits": lambda flow: parts.exhibits(flow, self.say, self.marks),
            "method": self.method,
            "limits": lambda flow: flow.bullets(parts.limits(self.say)),
            "record": lambda flow: parts.record(flow, self.template, report.audit_head, search=self.search.id),
        }
        return render(self.template, identity, self.front, sections)

    def front(self, flow: Flow) -> None:
        report = self.report
        dates = {"searched": parts.moment(self.search.searched_at), "issued": parts.moment(report.issued_at)}
        flow.facts(labelled(self.say, case=report.case, number=report.number, examiner=report.examiner, **dates))

    def summary(self, flow: Flow) -> None:
        say = self.say
        with_leads = [voice for voice in self.strongest_first if self.leads(voice)]
        searched = sum(bool(voice.voice) for voice in self.voices)
        refused = len(self.voices) - len(self.strongest_first)
        flow.label(say("question.asked"))
        flow.paragraph(say("summary.asked", voices=f"{searched:,}", suspects=f"{self.search.suspects:,}"), space=1)
        flow.label(say("question.found"))
        counts = {"leads": len(with_leads), "none": len(self.voices) - len(with_leads) - refused, "refused": refused}
        flow.paragraph(say("summary.counts", **counts), space=1, keep=True)
        shown = self.voices if len(self.voices) <= _VOICES_ON_FIRST_PAGE else with_leads[:_VOICES_ON_FIRST_PAGE]
        self.outcomes(flow, shown, naming_dismissed=False)
        if len(shown) < len(self.voices):
            flow.paragraph(say("summary.more"), SMALL)
        if dismissed := sum(len(self.dismissed(voice)) for voice in self.voices):
            flow.paragraph(say("summary.dismissed", count=f"{dismissed:,}"), SMALL)
        if with_leads:
            best = self.leads(with_leads[0])[0]
            flow.label(say("question.strength"))
            strongest = say("summary.strongest", voice=self.name(with_leads[0]), name=best.name)
            flow.paragraph(f"{strongest} {lr_sentence(best.lr, say)} {say('summary.chance_hits')}", space=1)
        flow.label(say("question.not_meant"))
        flow.bullets(parts.phrases(say, "not_meant"))

    def name(self, voice: VoiceResult) -> str:
        """An exhibit with nobody to search for has no voice."""
        mark = self.marks[voice.exhibit]
        return self.say("results.voice", exhibit=mark, voice=voice.voice) if voice.voice else mark

    def outcomes(self, flow: Flow, voices: Sequence[VoiceResult], *, naming_dismissed: bool = True) -> None:
        """Gives a row for each lead and each possible, and for each voice that has no lead."""
        say = self.say
        rows: list[list[Cell]] = []
        bold = set()
        for voice in voices:
            joined = say("results.joined_count", calls=len(voice.joined) + 1) if voice.joined else ""
            name = self.name(voice), voice.exhibit.name, *self.call_details(voice.exhibit), joined
            for lead in self.leads(voice):
                bold.add(len(rows))
                figures = lr_text(lead.lr, say), chance_hits_text(lead.chance_hits, say)
                rows.append([name, (say("results.lead", name=lead.name), self.verdict(voice, lead)), *figures])
            possibles = [one for one in voice.candidates if one.possible]
            for one in possibles:
                figures = lr_text(one.lr, say), chance_hits_text(one.chance_hits, say)
                rows.append([name, (say("results.possible_names", names=one.name), self.verdict(voice, one)), *figures])
            if not self.leads(voice) and not possibles:
                dismissed = [
                    say("results.dismissed", name=one.name) for one in self.dismissed(voice) if naming_dismissed
                ]
                refusal = say("results.refused"), voice.reason or ""
                outcome = (say("results.no_lead"), *dismissed) if voice.candidates else refusal
                rows.append([name, outcome, "", ""])
        if rows:
            flow.table(columns(say, "voice", "outcome", "lr", "chance_hits"), rows, (27, 31, 19, 23), bold)

    def results(self, flow: Flow) -> None:
        say = self.say
        found = [voice for voice in self.strongest_first if self.listed(voice)]
        plotted = found[: self.template.plotted_voices]
        least, search = lr_number(LEAD_LOG10_LR), self.search
        if search.chance_share:
            flow.paragraph(say("results.rule_by_share", lr=least, share=percent(search.chance_share)))
        else:
            flow.paragraph(say("results.rule", lr=least, hits=f"{search.max_chance_hits:g}"))
        if search.cohort:
            flow.paragraph(f"{say('results.possibles', lr=least)} {search.cohort.sentence(say)}")
        flow.paragraph(say("results.listed" if self.report.non_leads else "results.leads_only"))
        flow.paragraph(say("results.plots", count=len(plotted)) if len(plotted) < len(found) else "")
        if len(self.voices) > _VOICES_ON_FIRST_PAGE:
            notable = [voice for voice in found if any(one.lead or one.possible for one in voice.candidates)]
            self.outcomes(flow, notable + [voice for voice in self.voices if not voice.candidates])
        for voice, validation in zip(self.voices, self.report.validations, strict=True):
            if voice.candidates and not self.listed(voice) and not voice.notes:
                continue
            flow.heading(say("results.heading", voice=self.name(voice), file=voice.exhibit.name), 2)
            flow.paragraph(" · ".join(self.call_details(voice.exhibit)), SMALL, 1)
            self.finding(flow, voice)
            if voice.voice:
                self.speech(flow, voice)
            has_plots = any(voice is each for each in plotted)
            if validation and (has_plots or self.leads(voice)):
                flow.label(say("results.validation"))
                self.trials[validation].describe(flow)
                if has_plots:
                    first = self.listed(voice)[0]
                    flow.paragraph(say("results.marked", name=first.name), space=7, keep=True)
                    self.trials[validation].plot(flow, first.lr.log10)

    def finding(self, flow: Flow, voice: VoiceResult) -> None:
        say = self.say
        if not voice.candidates:
            flow.box(say("results.refused"), f"{voice.reason or ''} {say('results.refused_means')}".strip())
        elif not any(candidate.lead for candidate in voice.candidates):
            flow.box(say("results.no_lead"), say("results.no_lead_means"))
        for lead in self.leads(voice):
            flow.box(say("results.lead", name=lead.name), lr_sentence(lead.lr, say))
        for lead in self.dismissed(voice):
            flow.box(say("results.dismissed", name=lead.name), say("results.dismissed_means"))
        if listed := self.listed(voice):
            rows = [self.candidate(voice, candidate) for candidate in listed]
            bold = {index for index, candidate in enumerate(listed) if candidate in self.leads(voice)}
            header = columns(say, "rank", "suspect", "lr", "interval", "chance_hits", "lead")
            flow.table(header, rows, (7, 26, 18, 18, 20, 11), bold)
        if voice.log10_pull_back > 0:
            flow.paragraph(say("results.pulled_back", times=lr_number(voice.log10_pull_back)))
        for note in voice.notes:
            flow.paragraph(note)

    def candidate(self, voice: VoiceResult, candidate: Candidate) -> list[Cell]:
        say = self.say
        known = [
            say("results.known", exhibit=self.marks[exhibit], **parts.conditions_cells(say, conditions))
            for exhibit, conditions in candidate.known
        ]
        return [
            str(voice.candidates.index(candidate) + 1),
            (candidate.name, *known, ", ".join(candidate.languages), self.verdict(voice, candidate)),
            lr_text(candidate.lr, say),
            lr_interval(candidate.lr, say),
            chance_hits_text(candidate.chance_hits, say),
            say("word.yes" if candidate.lead else "results.possible" if candidate.possible else "word.no"),
        ]

    def speech(self, flow: Flow, voice: VoiceResult) -> None:
        say = self.say
        flow.label(say("results.speech"))
        flow.paragraph(say("results.joined") if voice.joined else "", space=1, keep=True)
        for call in voice.calls:
            parts.timeline(flow, say, self.marks[call.exhibit], call.exhibit, call.voice, call.speech)
            if call.conditions:
                flow.paragraph(say("results.conditions", **parts.conditions_cells(say, call.conditions)), SMALL, 1)
        if voice.sex or voice.language:
            sex, language = say(f"sex.{voice.sex.name.lower()}"), voice.language or say("word.not_recorded")
            flow.paragraph(say("results.speaker", sex=sex, language=language), SMALL, 1)

    def method(self, flow: Flow) -> None:
        say = self.say
        flow.bullets(parts.phrases(say, "method") + parts.phrases(say, "search_method"))
        parts.system(flow, say, self.search.system, self.report.software)
