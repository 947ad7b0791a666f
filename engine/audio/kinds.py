"""What a file is, by its first bytes, and which names suit it."""

import re
from dataclasses import dataclass

from engine.audio.limits import Unusable

HEAD_BYTES = 1024


@dataclass(frozen=True, slots=True)
class Kind:
    title: str
    signature: bytes
    """A pattern for the first bytes, too long to occur by chance in bare samples."""
    suffixes: str


KINDS = {
    "silk": Kind("SILK", rb".{0,7}#!SILK_V3", "silk sil slk aud"),
    "wav": Kind("WAV", rb"(RIFF|RIFX|RF64|BW64)....WAVE", "wav wave wav49 bwf rf64"),
    "w64": Kind("Wave64", rb"riff\x2e\x91\xcf\x11", "w64"),
    "avi": Kind("AVI", rb"RIFF....AVI ", "avi"),
    "qcp": Kind("QCP", rb"RIFF....QLCM", "qcp"),
    "aiff": Kind("AIFF", rb"FORM....AIF[FC]", "aif aiff aifc"),
    "au": Kind("Sun AU", rb"\.snd", "au snd"),
    "caf": Kind("CAF", rb"caff", "caf"),
    "nistsphere": Kind("NIST SPHERE", rb"NIST_1A", "sph nist"),
    "flac": Kind("FLAC", rb"fLaC", "flac"),
    "wv": Kind("WavPack", rb"wvpk", "wv"),
    "ape": Kind("Monkey's Audio", rb"MAC ", "ape"),
    "tta": Kind("TTA", rb"TTA1", "tta"),
    "voc": Kind("Creative Voice", rb"Creative Voice File", "voc"),
    "ogg": Kind("Ogg", rb"OggS", "ogg oga ogv opus spx"),
    "mp4": Kind("MP4", rb"....(ftyp|moov|mdat)", "mp4 m4a m4b m4r m4v mov qt 3gp 3gpp 3ga 3g2 f4a f4v"),
    "matroska": Kind("Matroska", rb"\x1a\x45\xdf\xa3", "mkv mka webm weba"),
    "asf": Kind("Windows Media", rb"\x30\x26\xb2\x75\x8e\x66", "wma wmv asf"),
    "flv": Kind("Flash Video", rb"FLV\x01", "flv"),
    "rm": Kind("RealMedia", rb"\.RMF|\.ra\xfd", "rm ra rmvb"),
    "amr": Kind("AMR", rb"#!AMR", "amr awb"),
    "ilbc": Kind("iLBC", rb"#!iLBC", "lbc ilbc"),
    "dss": Kind("DSS dictation", rb"[\x02\x03]dss", "dss"),
    "mp3": Kind("MPEG audio", rb"ID3[\x02-\x04]\x00", "mp3 mp2 mp1 mpa mpga m2a"),
    "aac": Kind("AAC", rb"ADIF", "aac adts"),
    "mpeg": Kind("MPEG video", rb"\x00\x00\x01\xba", "mpg mpeg vob ps"),
    "mpegts": Kind("MPEG transport stream", rb"G\x40[\x00\x11].{185}(G.{187}){3}", "ts mts m2ts m2t"),
}
"""The common formats, under FFmpeg's names. The rest of what FFmpeg reads opens without an entry here."""

_PLAYLIST = (
    rb"(\xef\xbb\xbf)?\s*"
    rb"(#EXTM3U|ffconcat |\[playlist\]|\[Reference\]|v=0\r?\n|(<\?xml.*)?<(MPD|ASX|asx|smil|playlist)\b)"
)
_CONVERT = "Export it as WAV with the program that made it."
_REFUSED = {
    _PLAYLIST: "it is a playlist, which holds no audio and only points to other files. Import those files instead.",
    rb"[\x04-\x09]dss": (
        "it is a Grundig DSS dictation file, which cannot be decoded. Export it as WAV with Grundig's DigtaSoft."
    ),
    rb"NIST_1A.*?\nsample_coding -s\d+ [^\n]*law,embedded-shorten": (
        "it is a NIST SPHERE file of µ-law or A-law compressed with Shorten, which cannot be decoded. "
        "Unpack it with the Linguistic Data Consortium's sph2pipe: `sph2pipe -f wav FILE.sph FILE.wav`."
    ),
    rb"[\x01-\x09]ds2|[\x01-\x03]enc": f"it is a DSS Pro (DS2) dictation file, which cannot be decoded. {_CONVERT}",
    rb"MS_VOICE": f"it is a Sony voice recorder (MSV or DVF) file, which cannot be decoded. {_CONVERT}",
    rb"#!EVS_MC": f"it is coded with EVS, which cannot be decoded. {_CONVERT}",
    rb"#!(EVRC|EVCWB|SMV)": f"it is an EVRC or SMV storage file, which cannot be decoded. {_CONVERT}",
    rb"#!BV(16|32)\n": f"it is coded with BroadVoice, which cannot be decoded. {_CONVERT}",
    rb"\xd4\xc3\xb2\xa1|\xa1\xb2\xc3\xd4|\n\r\r\n": "it is a packet capture. Extract its calls as audio files first.",
    rb"MThd": "it is a MIDI score, not a recording.",
    rb"PK\x03\x04": "it is a ZIP archive or an office document, not a recording.",
    rb"Rar!\x1a|7z\xbc\xaf": "it is an archive, not a recording. Unpack it first.",
    rb"%PDF-": "it is a PDF document, not a recording.",
    rb"\x89PNG|\xff\xd8\xff...(JFIF|Exif)|GIF8[79]a": "it is a picture, not a recording.",
    rb"(?i)\s*<(!doctype html|html)": "it is a web page, not a recording.",
}
_UNDECODABLE_SUFFIXES = {"nmf": "NICE NMF", "arf": "Webex ARF", "wrf": "Webex WRF", "evs": "EVS", "ds2": "DSS Pro"}


def kind_of(head: bytes) -> str | None:
    """Returns the key in `KINDS` whose signature starts the file. Refuses what is known to hold nothing decodable."""
    for signature, cause in _REFUSED.items():
        if re.match(signature, head, re.DOTALL):
            raise Unusable(cause)
    return next((key for key, kind in KINDS.items() if re.match(kind.signature, head, re.DOTALL)), None)


def title_of(container: str) -> str:
    return KINDS[container].title if container in KINDS else container


def unreadable(kind: str | None, suffix: str) -> Unusable:
    """Returns the refusal of a file that no demuxer opens."""
    if kind == "mp4":
        return Unusable("it is an MP4 file whose index is missing or damaged, as when a recording is never finished.")
    if kind is not None:
        return Unusable(f"it starts as {title_of(kind)}, but its header is damaged or it holds no audio.")
    if suffix in _UNDECODABLE_SUFFIXES:
        return Unusable(f"its name says {_UNDECODABLE_SUFFIXES[suffix]}, which cannot be decoded. {_CONVERT}")
    return Unusable("it is not in any audio format that can be recognised. If it has no header, give its coding.")


def misleads(suffix: str, container: str) -> bool:
    """Says whether the suffix stands for something other than this container."""
    if container in KINDS:
        return any(map(str.isalpha, suffix)) and suffix not in KINDS[container].suffixes.split()
    return any(suffix in kind.suffixes.split() for kind in KINDS.values())
