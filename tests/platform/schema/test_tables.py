from typing import get_args

import pytest

from swaygraph.schema.attachment import Attachment
from swaygraph.schema.tables import STORED_AS, TABLES

NOT_COLUMNS = {"label", "id", "location", "type", "reversed"}
NOT_COLUMNS |= {"declined_type", "yes", "no", "ignore"}


@pytest.mark.parametrize("name", TABLES)
def test_every_column_can_be_attached(name):
    annotation = Attachment.model_fields[name].annotation
    fields = (get_args(annotation) or [annotation])[0].model_fields
    assert fields.keys() - NOT_COLUMNS == TABLES[name].properties().keys()
    assert all(fields[column].is_required() for column in TABLES[name].required)
    assert name in STORED_AS
