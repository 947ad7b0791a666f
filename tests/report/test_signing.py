import io

import pytest
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign.validation import validate_pdf_signature
from pyhanko_certvalidator import ValidationContext

from engine.domain.errors import BadInput
from engine.report.lead import render_lead_report
from engine.report.signing import sign_report
from tests.support.certificates import make_certificate
from tests.support.reports import lead_report, refused, text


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
    ],
)
def test_an_unusable_certificate_is_named(pdf, tmp_path, how, passphrase, cause):
    make_certificate(tmp_path / "me.p12", **how)
    with pytest.raises(BadInput, match=rf"me\.p12.*{cause}"):
        sign_report(pdf, tmp_path / "me.p12", passphrase)
