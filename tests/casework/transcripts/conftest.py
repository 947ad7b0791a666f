import pytest

from tests.support.transcripts import BANK_CALL, give_words


@pytest.fixture
def said(workspace, call):
    return give_words(workspace, call, *BANK_CALL)
