import io

import pytest
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign.validation import validate_pdf_signature
from pyhanko_certvalidator import ValidationContext

from engine.domain.errors import BadInput
from engine.report.evaluative import render_evaluative_report
from engine.report.lead import render_lead_report
from engine.report.signing import sign_report, signers_of
from tests.support.certificates import make_certificate
from tests.support.comparisons import evaluative_report
from tests.support.reports import lead_report, reader, refused, text


def statuses(pdf, root):
    signatures = PdfFileReader(io.BytesIO(pdf)).embedded_signatures
    context = ValidationContext(trust_roots=[root], allow_fetching=False)
    return [validate_pdf_signature(signature, context) for signature in signatures]


@pytest.fixture(scope="module")
def pdf():
    return render_lead_report(lead_report(refused()))


def test_a_signed_report_keeps_its_bytes_and_shows_any_later_change(pdf, tmp_path):
    root = make_certificate(tmp_path / "me.p12")
    signed = sign_report(pdf, tmp_path / "me.p12", "pässword")
    assert signed.startswith(pdf)
    assert text(signed) == text(pdf)
    assert b"ETSI.CAdES.detached" in signed
    assert [status.bottom_line for status in statuses(signed, root)] == [True]
    assert [status.intact for status in statuses(signed.replace(b"(Sam Field)", b"(Sam Yield)"), root)] == [False]


def test_a_reviewer_can_sign_afterwards(pdf, tmp_path):
    root = make_certificate(tmp_path / "me.p12")
    twice = sign_report(sign_report(pdf, tmp_path / "me.p12", "pässword"), tmp_path / "me.p12", "pässword")
    assert [status.bottom_line for status in statuses(twice, root)] == [True, True]


@pytest.mark.parametrize(
    ("how", "passphrase", "cause"),
    [
        ({}, "wrong", "passphrase"),
        ({"with_key": False}, "pässword", "private key"),
        ({"days_left": -1}, "pässword", "valid only"),
        ({"signs": False}, "pässword", "not for signing"),
    ],
)
def test_an_unusable_certificate_is_named(pdf, tmp_path, how, passphrase, cause):
    make_certificate(tmp_path / "me.p12", **how)
    with pytest.raises(BadInput, match=rf"me\.p12.*{cause}"):
        sign_report(pdf, tmp_path / "me.p12", passphrase)


def test_each_signature_is_drawn_in_its_signers_box(tmp_path):
    signed = render_evaluative_report(evaluative_report())
    for person in ("Robin Second", "Sam Field"):
        make_certificate(tmp_path / "me.p12", person=person)
        signed = sign_report(signed, tmp_path / "me.p12", "pässword")
    (page,) = [page for page in reader(signed).pages if "Signature and date" in page.extract_text()]
    boxes = {one.get("/T") or one["/Contents"]: one["/Rect"] for one in (each.get_object() for each in page["/Annots"])}
    assert boxes["Signature1"] == pytest.approx(boxes["Signature of Robin Second"], abs=1)
    assert boxes["Signature2"] == pytest.approx(boxes["Signature of Sam Field"], abs=1)
    assert signers_of(signed) == ("Robin Second", "Sam Field")
    assert signers_of(signed.replace(b"(Sam Field)", b"(Sam Yield)")) == signers_of(signed + b"% more") == ()
