from engine.domain.spans import Spans
from engine.domain.transcripts import VoiceLanguage
from engine.domain.voices import Voice
from engine.transcription.languages import decide_languages, main_language
from engine.transcription.turns import turns_of
from tests.support.transcripts import spoken


def voices(*turns):
    return [Voice(f"V{number}", (Spans(spans),)) for number, spans in enumerate(turns, 1)]


def said(words, speakers):
    return [(turn.voice, turn.text) for turn in turns_of(words, speakers)]


def test_words_follow_the_voices_as_they_are_edited():
    words = spoken("Is that you? Yes it is.")
    assert said(words, voices([(0, 3)])) == [("V1", "Is that you? Yes it is.")]
    assert said(words, voices([(0, 1.5)], [(1.5, 3)])) == [("V1", "Is that you?"), ("V2", "Yes it is.")]
    assert said(words, voices([(0, 1)])) == [("V1", "Is that you?"), ("", "Yes it is.")]
    assert said(words, []) == [("", "Is that you? Yes it is.")]


def test_a_sentence_is_not_broken_by_overlap_but_is_by_a_change_of_speaker():
    words = spoken("I will send it to your bank today.")
    assert said(words, voices([(0, 1.2), (1.4, 4)], [(1, 1.5)])) == [("V1", "I will send it to your bank today.")]
    assert [voice for voice, _ in said(words, voices([(0, 2.5)], [(2.5, 4)]))] == ["V1", "V2"]


def test_two_people_who_speak_at_once_on_their_own_channels_keep_their_turns():
    words = sorted([*spoken("send it to me"), *spoken("no way", 0.6, channel=1)], key=lambda word: word.start_s)
    parties = [Voice("V1", (Spans([(0, 2)]), Spans())), Voice("V2", (Spans(), Spans([(0.6, 1.6)])))]
    assert said(words, parties) == [("V1", "send it to me"), ("V2", "no way")]


def test_a_voice_leaves_the_calls_language_only_on_clear_evidence_or_the_users_word():
    speakers = voices([(0, 60)], [(60, 70)], [(70, 80)], [(80, 81)], [(81, 90)])
    heard = {"V1": {"en": 0.9}, "V2": {"de": 0.9, "en": 0.1}, "V3": {"hi": 0.6, "en": 0.3}, "V4": {"cy": 1.0}}
    languages = decide_languages(speakers, heard, {"V5": "fr"})
    assert [(one.code, one.stated) for one in languages[:4]] == [("en", "en"), ("de", "de"), ("en", None), ("en", None)]
    assert languages[4] == VoiceLanguage("V5", "fr", 1.0, sure=True, by_user=True)
    assert (main_language(languages, speakers), main_language(languages[2:], speakers)) == ("en", None)
