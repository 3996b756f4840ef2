"""Publishing, and loading as remote code. Each inner function runs in a process of its own: see isolated.py."""

import json
import re
from pathlib import Path

import pytest
from hub_checkpoints import save_bundled_form, trained
from huggingface_hub import ModelCard
from isolated import Isolated
from stand_in_hub import FINE_ORG_TOKEN, FINE_READ_TOKEN, FINE_REPO_TOKEN, READ_TOKEN, TOKEN, Repo, StandInHub
from tiny import PROBLEMS, TEXTS, answers, save_tiny_encoder
from transformers.pipelines import SUPPORTED_TASKS

from modeling_mwp.checkpoints import load_pretrained, save_pretrained

NAME = "org/mwp-deepsets"
ANSWERS = [21, 49, 9, 22, 37]
ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def hub():
    hub = StandInHub()
    yield hub
    hub.stop()


@pytest.fixture(scope="module")
def python(hub, tmp_path_factory):
    python = Isolated(hub.endpoint, tmp_path_factory.mktemp("isolated"))
    yield python
    python.close()


@pytest.fixture(scope="module")
def bundled(tmp_path_factory):
    return save_bundled_form(tmp_path_factory.mktemp("bundled"))


@pytest.fixture(scope="module")
def expected(bundled):
    return [solution.to_dict() for solution in answers(*load_pretrained(bundled), TEXTS)]


@pytest.fixture(scope="module")
def mwp(python):
    def invoke(xet, *commands):
        from click.testing import CliRunner
        from huggingface_hub import constants

        from modeling_mwp.cli.main import mwp

        constants.HF_HUB_DISABLE_XET = not xet
        results = [CliRunner().invoke(mwp, command, catch_exceptions=False) for command in commands]
        return [(result.exit_code, result.stdout, result.stderr) for result in results]

    return lambda *commands, token=TOKEN, xet=True: python(invoke, xet, *commands, package=True, token=token)


@pytest.fixture(scope="module")
def published(hub, mwp, bundled):
    [(status, address, errors)] = mwp(["publish", NAME, "--public", "--model", bundled])
    assert status == 0, errors
    assert address == f"{hub.endpoint}/{NAME}/commit/{hub.repos[NAME].head}\n"
    return hub.repos[NAME]


def without_the_package(name, texts):
    import pytest
    from transformers import AutoConfig, AutoModel, AutoProcessor, pipeline

    with pytest.raises(ImportError):
        import modeling_mwp  # noqa: F401
    assert AutoConfig.from_pretrained(name, trust_remote_code=True).model_type == "mwp-deepsets"
    model = AutoModel.from_pretrained(name, trust_remote_code=True)
    processor = AutoProcessor.from_pretrained(name, trust_remote_code=True)
    batch = processor(texts, return_tensors="pt")
    by_hand = [solution.to_dict() for solution in processor.decode(model.generate(**batch), batch)]
    return by_hand, pipeline("math-word-problem", model=name, trust_remote_code=True)(texts)


def assert_same(ways, expected):
    for records in ways:
        assert records == [one | {"confidence": pytest.approx(one["confidence"], abs=0.01)} for one in expected]


def assert_refused(results, *causes):
    for (status, output, errors), cause in zip(results, causes, strict=True):
        assert (status, output) == (2, "")
        assert cause in errors.splitlines()[-1]


def test_a_published_model_loads_without_the_package_and_then_from_the_cache(hub, python, published, expected):
    assert (len(published.commits), published.private) == (2, False)  # the Hub's first commit, and ours
    assert [record["answer"] for record in expected] == ANSWERS
    python.clear_cache()
    assert_same(python(without_the_package, NAME, TEXTS), expected)
    hub.stop()
    try:
        assert_same(python(without_the_package, NAME, TEXTS), expected)
    finally:
        hub.start()


def test_with_the_package_there_is_no_flag_no_prompt_and_no_remote_code(python, published):
    def load(name):
        import sys

        from transformers import AutoModel, AutoProcessor, AutoTokenizer

        import modeling_mwp  # noqa: F401

        loaded = [auto.from_pretrained(name) for auto in (AutoModel, AutoProcessor, AutoTokenizer)]
        assert "transformers_modules" not in sys.modules
        return [type(one).__module__.partition(".")[0] for one in loaded]

    assert python(load, NAME, package=True) == ["modeling_mwp", "modeling_mwp", "transformers"]


def test_solve_takes_a_hub_id_and_a_revision_and_then_works_from_the_cache(hub, python, mwp, published):
    repo = hub.repos["org/changing"] = Repo(private=True)
    first = repo.commit(published.files)
    newer = json.loads(published.files["config.json"]) | {"format_version": 99}
    repo.commit(published.files | {"config.json": json.dumps(newer).encode()})
    solve = ["solve", TEXTS[0], "--reference", "--model"]
    good = [[*solve, NAME], [*solve, "org/changing", "--revision", first], [*solve, f"org/changing@{first}"]]
    python.clear_cache()
    hub.requests.clear()
    *solved, newest, unknown = mwp(*good, [*solve, "org/changing"], [*solve, NAME, "--revision", "v9"])
    assert all("Answer: 21" in output for _, output, _ in solved)
    assert_refused([newest, unknown], "format version 99", "has no revision 'v9'")
    assert not any(path.endswith(".py") for _, path in hub.requests)
    hub.stop()
    try:
        assert [status for status, _, _ in mwp(*good)] == [0, 0, 0]
        assert_refused(mwp(["publish", NAME]), "could not be reached")
    finally:
        hub.start()


def test_a_repository_that_cannot_be_used_is_explained(hub, mwp):
    for name in ("org/secret", "org/empty", "org/other"):
        hub.repos[name] = Repo(private=name == "org/secret")
    hub.repos["org/other"].commit({"config.json": b'{"model_type": "bert"}', "model.safetensors": b"huge"})
    names = ("org/unknown", "org/secret", "org/empty", "org/other")
    results = mwp(*(["solve", TEXTS[0], "--model", name] for name in names), token=None)
    assert_refused(results, "no such Hub repository", "HF_TOKEN", "holds no model", "of type 'bert'")
    assert not any(re.fullmatch("/org/other/.*safetensors", path) for _, path in hub.requests)


def test_publishing_needs_a_token_that_may_write_and_a_dry_run_none(hub, mwp, bundled):
    publish = ["publish", "org/new", "--model", bundled]
    hub.requests.clear()
    refused, (status, listing, _) = mwp(publish, [*publish, "--dry-run"], token=None)
    assert_refused([refused], "no Hub token")
    assert (status, hub.requests) == (0, [])
    assert "model.safetensors" in listing
    assert_refused(mwp(publish, token=READ_TOKEN), "may only read")
    assert_refused(mwp(publish, token="stand-in-expired"), "refused the token")
    assert "org/new" not in hub.repos


def test_a_tokens_rights_are_checked_before_anything_is_sent(hub, mwp, bundled):
    def publish(*names, token):
        return mwp(*(["publish", name, "--model", bundled] for name in names), token=token)

    hub.repos["org/scoped"] = Repo(private=True)
    hub.requests.clear()
    for token in (READ_TOKEN, FINE_READ_TOKEN):
        assert_refused(publish("org/fine", "org/scoped", token=token), "may only read", "refused write access")
    assert_refused(publish("user/fine", token=FINE_ORG_TOKEN), "cannot publish under user, only under org")
    assert_refused(publish("org/fine", token=FINE_REPO_TOKEN), "only under org/scoped")
    assert_refused(publish("visited/fine", token=TOKEN), "cannot publish under visited")
    assert {method for method, _ in hub.requests} == {"GET"}
    for name, token in (("org/fine", FINE_ORG_TOKEN), ("org/scoped", FINE_REPO_TOKEN)):
        assert publish(name, token=token)[0][0] == 0
        assert "model.safetensors" in hub.repos[name].files


@pytest.mark.parametrize("xet", [True, False], ids=["xet", "lfs"])
def test_a_failed_upload_of_the_weights_is_explained_and_can_be_repeated(hub, python, mwp, bundled, monkeypatch, xet):
    name = f"org/large-{xet}"
    publish = ["publish", name, "--model", bundled]
    python.clear_cache()  # Xet does not send again what it has sent
    hub.large_files.clear()
    for status in (403, 503):
        monkeypatch.setattr(hub, "storage_failure", status)
        assert_refused(mwp(publish, xet=xet) * 2, f"Error: the upload to {name} failed: ", f"{status} ")
    assert len(hub.repos[name].commits) == 1
    monkeypatch.undo()
    assert mwp(publish, xet=xet)[0][0] == 0
    assert hub.repos[name].files["model.safetensors"] == (bundled / "model.safetensors").read_bytes()


def test_publishing_sends_no_telemetry_though_the_library_was_imported_first(hub, python, mwp, bundled):
    def upload_plainly():
        from huggingface_hub import upload_file

        upload_file(path_or_fileobj=b"weights", path_in_repo="model.safetensors", repo_id="org/plain")

    def telemetry_of(upload):
        python.clear_cache()
        hub.requests.clear()
        hub.user_agents.clear()
        upload()
        return set(re.findall("/v1/telemetry|/api/agent-harnesses|torch/", f"{hub.requests} {hub.user_agents}"))

    hub.repos["org/plain"] = Repo()
    assert len(telemetry_of(lambda: python(upload_plainly, token=TOKEN))) == 3
    assert not telemetry_of(lambda: mwp(["publish", "org/quiet", "--model", bundled]))
    assert hub.repos["org/quiet"].files["model.safetensors"] == (bundled / "model.safetensors").read_bytes()
    assert not telemetry_of(lambda: mwp(["publish", "org/copy", "--model", "org/quiet", "--dry-run"]))


def test_a_refused_upload_changes_nothing(hub, mwp, published, bundled, monkeypatch):
    hub.repos["org/notes"] = Repo(private=True)
    hub.repos["org/notes"].commit({"README.md": b"mine"})
    heads = {name: repo.head for name, repo in hub.repos.items()}
    monkeypatch.setattr(hub, "refuse_commits", True)
    targets = (["no-org"], ["stranger/model"], ["org/notes"], [NAME], [NAME, "--public"])
    assert_refused(
        mwp(*(["publish", *target, "--model", bundled] for target in targets)),
        *("expected ORG/NAME", "cannot publish under stranger", "already holds something", "is public"),
        "HTTP 403: Storage limit reached",
    )
    assert {name: repo.head for name, repo in hub.repos.items()} == heads


def test_a_new_version_does_not_inherit_the_old_training_record(hub, mwp, published, tmp_path):
    repo = hub.repos["org/versions"] = Repo(private=True)
    repo.commit(published.files | {"notes.txt": b"mine"})
    save_pretrained(*trained(), tmp_path)
    assert mwp(["publish", "org/versions", "--model", tmp_path])[0][0] == 0
    assert set(repo.files) == {*published.files, "notes.txt"} - {"training.json"}


def test_the_code_samples_of_the_card_and_the_docs_run(python, published):
    def run(samples):
        import contextlib
        import io

        with contextlib.redirect_stdout(io.StringIO()) as printed:
            for sample in samples:
                exec(sample, {})
        return printed.getvalue()

    samples = re.compile(r"```python\n(.*?)```", re.DOTALL).findall
    *remote, packaged = samples(published.files["README.md"].decode())
    remote += samples((ROOT / "docs" / "hugging-face.md").read_text())
    assert re.match(r"21 .*Answer: 21", python(run, remote), re.DOTALL)
    assert "Answer: 21" in python(run, [packaged], package=True)


def test_the_code_that_the_hub_offers_runs(python, published):
    """As `transformers` in huggingface.js's model-libraries-snippets.ts builds it. The Hub picks the processor."""

    def use_this_model(name, options, task, text):
        from transformers import AutoModel, AutoProcessor, AutoTokenizer, pipeline

        if task:
            pipeline(task, model=name, **options)
        AutoTokenizer.from_pretrained(name, **options)
        processor = AutoProcessor.from_pretrained(name, **options)
        model = AutoModel.from_pretrained(name, **options, device_map="auto")
        batch = processor([text]).to(model.device)
        return processor.decode(model.generate(**batch), batch)[0].answer

    card = ModelCard(published.files["README.md"].decode()).data
    assert card.pipeline_tag  # or the Hub would infer one
    task = card.pipeline_tag if card.pipeline_tag in SUPPORTED_TASKS else None
    assert python(use_this_model, NAME, {"trust_remote_code": "custom_code" in card.tags}, task, TEXTS[0]) == 21


def test_the_endpoint_handler_fails_a_bad_input_alone(python, published, tmp_path):
    def serve(folder, texts):
        import sys

        import pytest

        sys.path.insert(0, folder)
        sys.modules.update(torch=None, transformers=None)  # the container's own may be of any version
        from handler import EndpointHandler

        handler = EndpointHandler(folder)
        for request in ({}, {"inputs": "", "parameters": {"top_k": 0}}, {"inputs": "", "parameters": {"heat": 1}}):
            with pytest.raises(ValueError, match=r"inputs|top_k|heat"):
                handler(request)
        batch = {"inputs": [texts[0], 7, "Why?", {"problem": texts[1]}], "parameters": {"top_k": 2}}
        marked = handler(
            {"inputs": {"problem": texts[0], "response": "21", "key": 21}, "parameters": {"task": "check"}}
        )
        assert [record["correct"] for record in marked] == [True]
        return handler({"inputs": texts[0]}), handler(batch)

    for name, content in published.files.items():
        (tmp_path / name).write_bytes(content)
    single, batch = python(serve, tmp_path, TEXTS)
    assert [record["answer"] for record in single + batch] == [21, 21, None, None, 49]
    assert [bool(record["error"]) for record in batch] == [False, True, True, False]


def test_a_folders_own_pipeline_takes_texts_that_need_no_model(python, published, tmp_path):
    def answer(folder, texts):
        from transformers import pipeline

        return [record["answer"] for record in pipeline("math-word-problem", folder, trust_remote_code=True)(texts)]

    for name, content in published.files.items():
        (tmp_path / name).write_bytes(content)
    assert python(answer, tmp_path, ["Hello", "1456 - 299 =", f"{TEXTS[0]} Round to the nearest ten."]) == [
        None,
        1157,
        20,
    ]


def test_what_transformers_saves_loads_without_the_package_and_can_be_saved_again(python, bundled, expected, tmp_path):
    def save_again(source, target):
        from transformers import AutoModel, AutoProcessor

        for auto in (AutoModel, AutoProcessor):
            auto.from_pretrained(source, trust_remote_code=True).save_pretrained(target)

    for part in load_pretrained(bundled):
        part.save_pretrained(tmp_path / "first")
    python(save_again, tmp_path / "first", tmp_path / "second")
    assert_same(python(without_the_package, tmp_path / "second", TEXTS), expected)


def test_push_to_hub_gives_a_repository_that_loads_without_the_package(python, bundled, expected, tmp_path):
    def push(folder):
        from modeling_mwp.checkpoints import load_pretrained

        for part in load_pretrained(folder):
            part.push_to_hub("org/pushed")

    def save_pipeline(name, target):
        from transformers import pipeline

        pipeline(model=name, trust_remote_code=True).save_pretrained(target)

    python(push, bundled, package=True, token=TOKEN)
    python(save_pipeline, "org/pushed", tmp_path)
    assert_same(python(without_the_package, tmp_path, TEXTS), expected)


@pytest.mark.parametrize("package", [True, False])
def test_trainer_fine_tunes_evaluates_saves_and_resumes(python, published, tmp_path, package):
    def fine_tune(name, folder, rows, package):
        import torch
        from datasets import Dataset
        from transformers import AutoModel, AutoProcessor, Trainer, TrainingArguments

        if package:
            import modeling_mwp.checkpoints  # noqa: F401

        def trainer():
            model = AutoModel.from_pretrained(name, trust_remote_code=not package)
            processor = AutoProcessor.from_pretrained(name, trust_remote_code=not package)
            options = {"max_steps": 20, "save_steps": 15, "learning_rate": 5e-3, "use_cpu": True, "disable_tqdm": True}
            arguments = TrainingArguments(folder, remove_unused_columns=False, **options)
            data = Dataset.from_list(rows)
            return Trainer(model, arguments, processor.collate, data, data, processing_class=processor)

        whole, resumed = trainer(), trainer()
        before = whole.evaluate()["eval_loss"]
        whole.train()
        resumed.train(resume_from_checkpoint=f"{folder}/checkpoint-15")
        torch.testing.assert_close(resumed.model.state_dict(), whole.model.state_dict())
        resumed.save_model(f"{folder}/final")
        return before, resumed.evaluate()["eval_loss"]

    rows = [{"problem": text, "equation": equation} for text, equation in (PROBLEMS | {TEXTS[3]: "11 * 100"}).items()]
    before, after = python(fine_tune, NAME, tmp_path, rows, package, package=package)
    assert after < before / 2
    assert (tmp_path / "final" / "pipeline.py").exists()
    assert answers(*load_pretrained(tmp_path / "final"), [TEXTS[3]])[0].answer == 1100


def test_an_encoders_licence_is_read_from_its_card_on_the_hub(hub, python):
    def licences(*names):
        from modeling_mwp.training.building import encoder_licence

        return [encoder_licence(name) for name in names]

    cards = {"org/mit": b"---\nlicense: mit\n---\n", "org/silent": b"# Encoder", "org/broken": b"---\n[\n---\n"}
    for name, card in cards.items():
        hub.repos.setdefault(name, Repo()).commit({"README.md": card})
    assert python(licences, *cards, "org/absent", package=True) == ["mit", None, None, None]


def test_training_checks_the_hub_first_and_publishes_at_the_end(hub, python, tmp_path):
    def train(home, arguments):
        from pathlib import Path

        from click.testing import CliRunner

        from modeling_mwp.cli.train import train

        result = CliRunner().invoke(train, arguments, obj=Path(home), catch_exceptions=False)
        return result.exit_code, result.stdout, result.stderr

    own, recipe, output = tmp_path / "own.csv", tmp_path / "tiny.toml", tmp_path / "run"
    own.write_text("problem;equation\n" + "".join(f"{text};{equation}\n" for text, equation in PROBLEMS.items()))
    encoder = save_tiny_encoder(tmp_path / "encoder")
    (encoder / "README.md").write_text("---\nlicense: cc-by-sa-4.0\n---\n")
    recipe.write_text(f"encoder = '{encoder}'\ntrain = {{ '{own}' = 1 }}\nprecision = 'float32'")
    arguments = ["--recipe", recipe, "--output-dir", output, "--push-to-hub", "org/trained"]

    assert_refused([python(train, ROOT / "train", arguments, package=True)], "no Hub token")
    assert not output.exists()
    status, _, errors = python(train, ROOT / "train", arguments, package=True, token=TOKEN)
    assert status == 0, errors
    repo = hub.repos["org/trained"]
    assert repo.private
    assert "snapshot.safetensors" not in repo.files
    assert b"| own.csv | 4 |" in repo.files["README.md"]  # the fifth is held out
    assert b"license: cc-by-sa-4.0" in repo.files["README.md"]
    assert not [name for name, content in repo.files.items() if str(tmp_path).encode() in content]
    assert_same(
        python(without_the_package, output, TEXTS), [s.to_dict() for s in answers(*load_pretrained(output), TEXTS)]
    )
