"""Whisper's languages, and deciding which of them each voice speaks."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from engine.domain.errors import VoxcaseError
from engine.domain.transcripts import VoiceLanguage
from engine.domain.voices import Voice

ENGLISH = "en"
_NAMES = """
    af:Afrikaans am:Amharic ar:Arabic as:Assamese az:Azerbaijani ba:Bashkir be:Belarusian bg:Bulgarian bn:Bengali
    bo:Tibetan br:Breton bs:Bosnian ca:Catalan cs:Czech cy:Welsh da:Danish de:German el:Greek en:English
    es:Spanish et:Estonian eu:Basque fa:Persian fi:Finnish fo:Faroese fr:French gl:Galician gu:Gujarati ha:Hausa
    haw:Hawaiian he:Hebrew hi:Hindi hr:Croatian ht:Haitian hu:Hungarian hy:Armenian id:Indonesian is:Icelandic
    it:Italian ja:Japanese jw:Javanese ka:Georgian kk:Kazakh km:Khmer kn:Kannada ko:Korean la:Latin
    lb:Luxembourgish ln:Lingala lo:Lao lt:Lithuanian lv:Latvian mg:Malagasy mi:Maori mk:Macedonian ml:Malayalam
    mn:Mongolian mr:Marathi ms:Malay mt:Maltese my:Burmese ne:Nepali nl:Dutch nn:Nynorsk no:Norwegian oc:Occitan
    pa:Punjabi pl:Polish ps:Pashto pt:Portuguese ro:Romanian ru:Russian sa:Sanskrit sd:Sindhi si:Sinhala sk:Slovak
    sl:Slovenian sn:Shona so:Somali sq:Albanian sr:Serbian su:Sundanese sv:Swedish sw:Swahili ta:Tamil te:Telugu
    tg:Tajik th:Thai tk:Turkmen tl:Tagalog tr:Turkish tt:Tatar uk:Ukrainian ur:Urdu uz:Uzbek vi:Vietnamese
    yi:Yiddish yo:Yoruba zh:Chinese
"""
LANGUAGES = {code: name for code, _, name in (entry.partition(":") for entry in _NAMES.split())}
"""Each language's English name, by Whisper's code for it."""
_CODES = {name.casefold(): code for code, name in LANGUAGES.items()} | {
    "mandarin": "zh",
    "farsi": "fa",
    "flemish": "nl",
}
_SURE = 0.5
"""A language is named when it is likelier than all the others together."""
_LEAST_SPEECH_S = 2.0
_ODDS_TO_DIFFER = 4.0
"""People on one call mostly share a language, and an accent is easily taken for another."""


def known_code(text: str) -> str | None:
    """Reads a code or an English name as people type it, such as "en-GB" or "Scottish English", if it names one."""
    wanted = text.strip().casefold()
    if (tag := re.fullmatch(r"([a-z]+)(?:[-_]\w+)?", wanted)) and tag[1] in LANGUAGES:
        return tag[1]
    named = {_CODES[word] for word in re.findall(r"\w+", wanted) if word in _CODES}
    return named.pop() if len(named) == 1 else None


def language_code(text: str) -> str:
    if code := known_code(text):
        return code
    raise VoxcaseError(f"Whisper knows no language “{text}”. Choose from {', '.join(sorted(LANGUAGES.values()))}.")


def language_text(language: VoiceLanguage) -> str:
    name = LANGUAGES[language.code]
    if language.by_user:
        return f"{name} (set by the user)"
    return name if language.sure else f"language not sure (transcribed as {name})"


def disputed(voices: Sequence[Voice], heard: Mapping[str, Mapping[str, float]]) -> list[Voice]:
    """Picks the voices to hear again on their own: those that are unclear, or all if the clear ones disagree."""
    judged = [voice for voice in voices if voice.label in heard and voice.timeline.duration_s >= _LEAST_SPEECH_S]
    clear = {voice.label: code for voice in judged for code, chance in heard[voice.label].items() if chance >= _SURE}
    return [voice for voice in judged if voice.label not in clear or len(set(clear.values())) > 1]


def decide_languages(
    voices: Sequence[Voice], heard: Mapping[str, Mapping[str, float]], chosen: Mapping[str, str]
) -> tuple[VoiceLanguage, ...]:
    """Takes each voice's probabilities from `heard`, or its code from `chosen`. Both are by the voice's label.

    A voice is transcribed in the recording's main language unless it clearly speaks another.
    """
    chances = {**heard, **{label: {code: 1.0} for label, code in chosen.items()}}
    overall: dict[str, float] = {}
    for voice in voices:
        for code, chance in chances.get(voice.label, {}).items():
            overall[code] = overall.get(code, 0.0) + chance * voice.timeline.duration_s
    main = max(overall, key=overall.__getitem__, default=ENGLISH)
    return tuple(
        VoiceLanguage(voice.label, chosen[voice.label], 1.0, sure=True, by_user=True)
        if voice.label in chosen
        else _identified(voice, heard.get(voice.label) or {main: 0.0}, main)
        for voice in voices
    )


def main_language(languages: Sequence[VoiceLanguage], voices: Sequence[Voice]) -> str | None:
    """Gives the code of the language that is spoken longest, or None if that is "not sure"."""
    lengths_s = {voice.label: voice.timeline.duration_s for voice in voices}
    spoken_ms: Counter[str | None] = Counter()
    for language in languages:
        spoken_ms[language.stated] += round(1000 * lengths_s.get(language.voice, 0.0))
    return max(spoken_ms, key=spoken_ms.__getitem__, default=None)


def _identified(voice: Voice, chances: Mapping[str, float], main: str) -> VoiceLanguage:
    best = max(chances, key=chances.__getitem__)
    is_enough = voice.timeline.duration_s >= _LEAST_SPEECH_S
    differs = is_enough and chances[best] >= max(_SURE, _ODDS_TO_DIFFER * chances.get(main, 0.0))
    code = best if differs else main
    chance = chances.get(code, 0.0)
    return VoiceLanguage(voice.label, code, round(chance, 3), sure=is_enough and chance >= _SURE)
