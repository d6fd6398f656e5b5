"""The fields of pprof's `profile.proto` that passtime fills, as a class for the protobuf library."""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

_Field = descriptor_pb2.FieldDescriptorProto
_PACKAGE = "perftools.profiles"
_SCALARS = {"int": _Field.TYPE_INT64, "bool": _Field.TYPE_BOOL, "str": _Field.TYPE_STRING}

_MESSAGES: dict[str, dict[str, tuple[int, str]]] = {
    "Profile": {
        "sample_type": (1, "ValueType[]"),
        "sample": (2, "Sample[]"),
        "mapping": (3, "Mapping[]"),
        "location": (4, "Location[]"),
        "function": (5, "Function[]"),
        "string_table": (6, "str[]"),
        "duration_nanos": (10, "int"),
        "comment": (13, "int[]"),
        "default_sample_type": (14, "int"),
    },
    "ValueType": {"type": (1, "int"), "unit": (2, "int")},
    "Sample": {"location_id": (1, "int[]"), "value": (2, "int[]"), "label": (3, "Label[]")},
    "Label": {"key": (1, "int"), "str": (2, "int")},
    "Mapping": {"id": (1, "int"), "filename": (5, "int"), "has_functions": (7, "bool")},
    "Location": {"id": (1, "int"), "mapping_id": (2, "int"), "line": (4, "Line[]")},
    "Line": {"function_id": (1, "int")},
    "Function": {"id": (1, "int"), "name": (2, "int"), "filename": (4, "int")},
}
"""Each field's number and type. Texts are indices into `string_table`."""


def new_profile() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="profile.proto", package=_PACKAGE, syntax="proto3")
    for message_name, fields in _MESSAGES.items():
        message = file.message_type.add(name=message_name)
        for name, (number, spelled) in fields.items():
            kind = spelled.removesuffix("[]")
            field = message.field.add(name=name, number=number, type=_SCALARS.get(kind, _Field.TYPE_MESSAGE))
            field.label = _Field.LABEL_OPTIONAL if kind == spelled else _Field.LABEL_REPEATED
            if kind not in _SCALARS:
                field.type_name = f".{_PACKAGE}.{kind}"
    # A pool of our own cannot clash with another copy of the schema in the same program.
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(f"{_PACKAGE}.Profile"))()
