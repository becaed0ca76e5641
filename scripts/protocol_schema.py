"""Prints the JSON schema of the socket's messages, from which the page's types are generated."""

import json
import sys
from dataclasses import is_dataclass
from functools import reduce
from operator import or_

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from thalweg.dispatch.requests import REQUESTS

# A reply is a dataclass with a `type`, in a module that some request needs.
_MODULES = [module for name, module in sorted(sys.modules.items()) if name.startswith("thalweg.")]
_CLASSES = dict.fromkeys(each for module in _MODULES for each in vars(module).values() if isinstance(each, type))
REPLIES = [each for each in _CLASSES if is_dataclass(each) and "type" in each.__annotations__]


class AsSent(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def tuple_schema(self, schema):  # type: ignore[no-untyped-def]
        """As plain arrays: the generator reads an older draft of JSON Schema, with no `prefixItems`."""
        return {"type": "array", "items": self.generate_inner(schema["items_schema"][0])}

    def field_is_required(self, field, total):  # type: ignore[no-untyped-def]
        """What the server sends has every field, defaults included, unless a model leaves out its None."""
        if self.mode == "validation":
            return super().field_is_required(field, total)
        return field["type"] == "dataclass-field" or field["schema"].get("default", True) is not None


replies = TypeAdapter(reduce(or_, REPLIES)).json_schema(mode="serialization", schema_generator=AsSent)
requests = TypeAdapter(reduce(or_, REQUESTS.values())).json_schema(mode="serialization", schema_generator=AsSent)
definitions = requests.pop("$defs") | replies.pop("$defs") | {"Request": requests, "Reply": replies}
protocol = {
    "title": "Protocol",
    "anyOf": [{"$ref": "#/$defs/Request"}, {"$ref": "#/$defs/Reply"}],
    "$defs": definitions,
}
print(json.dumps(protocol))
