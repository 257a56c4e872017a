# Makes the classes of a Crow library when it is imported. The extension supplies `module` and `Handle`.
import types

module: types.ModuleType
Handle: type


def find(path: str) -> object:
    found: object = module
    for name in path.split(".") if path else ():
        found = getattr(found, name)
    return found


def publish(path: str, cls: type, doc: str) -> type:
    owner, _, name = path.rpartition(".")
    cls.__qualname__, cls.__module__, cls.__doc__ = path, module.__name__, doc or None
    setattr(find(owner), name, cls)
    return cls


def empty_class(path: str, doc: str, *bases: type) -> type:
    return publish(path, type(path, bases, {"__slots__": ()}), doc)


def record(path: str, doc: str, fields: list[str], compares: bool, is_key: bool, has_defaults: bool = False) -> None:
    import dataclasses

    def default_of(field: str) -> object:
        return dataclasses.field(default_factory=lambda: getattr(getattr(find(path), "_zero")(), field))

    owner, _, name = path.rpartition(".")
    bases = (getattr(module, owner),) if owner else ()
    body = {field: default_of(field) for field in fields if has_defaults}
    body |= {"__annotations__": dict.fromkeys(fields, object), "__doc__": path}
    decorate = dataclasses.dataclass(eq=compares, unsafe_hash=compares and is_key, slots=True)
    publish(path, decorate(type(name, bases, body)), doc)


def wrapper(name: str) -> None:
    record(name, "", ["value"], True, True)
    setattr(find(name), "__class_getitem__", classmethod(types.GenericAlias))


def plain_enum(path: str, doc: str, members: list[tuple[str, int]]) -> None:
    import enum

    publish(path, enum.Enum(path, members), doc)


def not_greater(self: object, other: object) -> object:
    greater = getattr(other, "__lt__")(self) if has_same_order(self, other) else NotImplemented
    return greater if greater is NotImplemented else not greater


def has_same_order(a: object, b: object) -> bool:
    return getattr(type(a), "__lt__") is getattr(type(b), "__lt__")


class Resource(Handle):
    __slots__ = ()

    def close(self) -> None:
        """Drops it now. Closing it again does nothing."""
        self._close()

    def __enter__(self) -> object:
        if self._is_closed():
            raise ValueError(f"this {type(self).__name__} is closed")
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class CrowError(Exception):
    @property
    def value(self) -> object:
        return self.args[0]


class CrowPanic(Exception):
    def __init__(self, message: str, position: str) -> None:
        super().__init__(message, position)
        self.message, self.position = message, position

    def __str__(self) -> str:
        return f"{self.message}\n  at {self.position}" if self.position else self.message


publish("CrowError", CrowError, "The `Err` that a function returned, whose payload is `value`.")
publish("CrowPanic", CrowPanic, "A panic in Crow, with its `message` and `position`.")
