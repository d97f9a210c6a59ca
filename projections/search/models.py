"""Which embedding model the settings mean, and where its files are."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from contracts.errors import Code, Refusal
from projections.search.settings import SearchSettings

if TYPE_CHECKING:
    from fastembed import TextEmbedding

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LONGEST_CHUNK = 256
"""In tokens. A model that takes more still blurs a longer passage, and a hit should be short enough to read."""
TOKENIZER_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json")


@dataclass(frozen=True)
class Model:
    name: str
    dimensions: int
    source: str | Path
    """A repository on the Hugging Face hub, or a folder."""
    network: str = "onnx/model.onnx"
    more_files: tuple[str, ...] = ()
    pooling: str | None = "MEAN"
    """None for a model that fastembed knows by name."""
    latin_only: bool = False

    def fetch(self) -> Path:
        """The folder of the model's files. The hub is asked only while some are missing from its cache."""
        if isinstance(self.source, Path):
            return self.source
        from huggingface_hub import snapshot_download, try_to_load_from_cache

        needed = [self.network, *self.more_files, "tokenizer_config.json", "tokenizer.json"]
        cached = [try_to_load_from_cache(self.source, name) for name in needed]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[-1])).parent
        return Path(snapshot_download(self.source, allow_patterns=[*needed, *TOKENIZER_FILES]))

    def open(self, folder: Path) -> "TextEmbedding":
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType

        known = {model["model"].lower() for model in TextEmbedding.list_supported_models()}
        if self.pooling and self.name.lower() not in known:
            TextEmbedding.add_custom_model(
                self.name,
                pooling=PoolingType(self.pooling),
                normalization=True,
                sources=ModelSource(hf=self.name),
                dim=self.dimensions,
                model_file=self.network,
            )
        # fastembed creates its cache folder even when it is handed the files.
        model = TextEmbedding(self.name, str(folder), specific_model_path=str(folder), cuda=False, lazy_load=True)
        engine: Any = model.model
        engine.add_extra_session_options = _without_spinning
        engine.load_onnx_model()
        return model


def _without_spinning(options: Any, _: object) -> None:
    """Idle threads spin by default, which doubles the cost of embedding beside OCR. fastembed has no switch for it."""
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")


def choose_model(settings: SearchSettings) -> Model:
    name = settings.embedding_model or (ENGLISH if settings.language == "en" else MULTILINGUAL)
    if name == ENGLISH:
        return Model(name, 384, name, latin_only=True)
    if Path(name).expanduser().is_dir():
        return _in_folder(Path(name).expanduser().absolute())
    from fastembed import TextEmbedding

    for known in TextEmbedding.list_supported_models():
        if known["model"].lower() == name.lower() and known["sources"]["hf"]:
            files = tuple(known["additional_files"])
            return Model(known["model"], known["dim"], known["sources"]["hf"], known["model_file"], files, None)
    raise Refusal(
        Code.BAD_SETTINGS,
        f"DEEDBOOK_EMBEDDING_MODEL: {name} is neither a model that fastembed supports, nor {ENGLISH}, nor a folder.",
    )


def _in_folder(folder: Path) -> Model:
    """A model as sentence-transformers saves it with its ONNX backend."""
    pooling = folder / "1_Pooling" / "config.json"
    try:
        dimensions = json.loads((folder / "config.json").read_bytes())["hidden_size"]
        first_token = pooling.exists() and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")
    except (OSError, ValueError, KeyError):
        raise Refusal(
            Code.BAD_SETTINGS, f"DEEDBOOK_EMBEDDING_MODEL: {folder} has no config.json that gives `hidden_size`."
        ) from None
    network = "model.onnx" if (folder / "model.onnx").exists() else "onnx/model.onnx"
    return Model(str(folder), dimensions, folder, network, pooling="CLS" if first_token else "MEAN")
