"""The file in which users add recognisers, deny lists and allow lists."""

from pathlib import Path
from typing import Annotated

import regex
import yaml
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, field_validator

from privacy.values import AuditError

TypeName = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z_]*$")]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Recogniser(_Strict):
    type: TypeName
    pattern: str

    @field_validator("pattern")
    @classmethod
    def _compiles(cls, pattern: str) -> str:
        try:
            regex.compile(pattern)
        except regex.error as error:
            raise ValueError(f"not a regular expression: {error}") from error
        return pattern


class Semantic(_Strict):
    """The models of `--semantic`, each a name on the Hugging Face hub or a folder."""

    embedder: Text | None = None
    judge: Text | None = None


class Config(_Strict):
    recognisers: tuple[Recogniser, ...] = ()
    fields: dict[Text, TypeName] = {}
    deny: dict[TypeName, tuple[Text, ...]] = {}
    allow: tuple[Text, ...] = ()
    exclude: tuple[Text, ...] = ()
    timeout: float = Field(default=20, gt=0)
    semantic: Semantic = Semantic()


def load(path: Path) -> Config:
    try:
        # Every scalar stays text, so that a listed 00417 does not become an octal number.
        return Config.model_validate(yaml.load(path.read_bytes(), Loader=yaml.BaseLoader) or {})
    except OSError as error:
        raise AuditError(f"{path}: {error.strerror}") from error
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise AuditError(f"{path}: not valid YAML" + (f" at line {mark.line + 1}" if mark else "")) from None
    except ValidationError as error:
        problems = (
            f"{'.'.join(map(str, item['loc'])) or 'the file'}: {item['msg']}" for item in error.errors()
        )
        raise AuditError(f"{path}: {'; '.join(problems)}") from None
    except (ValueError, OverflowError):
        raise AuditError(
            f"{path}: not valid YAML: an escape such as \\UFFFFFFFF names no character"
        ) from None
    except RecursionError:
        raise AuditError(f"{path}: not valid YAML: nested too deeply") from None
