import pytest
import torch
from tiny import TEXTS, tiny, tiny_encoder_config, tiny_tokenizer
from tokenizers import Tokenizer, models
from transformers import BertModel, PreTrainedTokenizerFast

from modeling_mwp import MwpError
from modeling_mwp.checkpoints import load_pretrained, save_pretrained
from modeling_mwp.loading import load_solver
from modeling_mwp.reading import read_problem
from vocabulary import add_chinese

TRANSLATIONS = {"椅子": "chairs", "猫": "cats", "梨": "pears", "耳朵": "ears"}
TEXT = "有3猫，4椅子。"


@pytest.fixture(scope="module")
def donor(tmp_path_factory):
    """Its Chinese words have the very vectors of their translations."""
    torch.manual_seed(1)
    words = [*tiny_tokenizer().get_vocab(), *TRANSLATIONS, "龘"]
    backend = Tokenizer(models.Unigram([(word, -1.0) for word in sorted(words)], unk_id=0))
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=backend, pad_token="[PAD]")
    encoder = BertModel(tiny_encoder_config(len(tokenizer)))
    table, ids = encoder.get_input_embeddings().weight.data, tokenizer.convert_tokens_to_ids
    table[ids(list(TRANSLATIONS))] = table[ids(list(TRANSLATIONS.values()))]
    folder = tmp_path_factory.mktemp("donor")
    encoder.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def test_chinese_words_land_near_their_translations_and_english_is_untouched(donor, tmp_path):
    model, processor = tiny()
    before = model(**processor(TEXTS)).quantities
    save_pretrained(model, add_chinese(model, processor, donor, [TEXT] * 3 + ["耳朵"]), tmp_path)
    model, processor = load_pretrained(tmp_path)
    assert torch.equal(model(**processor(TEXTS)).quantities, before)

    vocabulary, table = processor.tokenizer.get_vocab(), model.get_input_embeddings().weight
    assert not {"耳朵", "龘"} & set(vocabulary)  # a word used once, and a rare character
    english = table[[vocabulary[word] for word in TRANSLATIONS.values()]]
    for index, word in enumerate(["椅子", "猫", "梨"]):
        assert torch.cosine_similarity(english, table[vocabulary[word]]).argmax() == index
    assert torch.equal(table[vocabulary["，"]], table[vocabulary[","]])

    for featurizer in (processor.featurizer, load_solver(tmp_path).featurizer):
        tokens = processor.tokenizer.convert_ids_to_tokens(featurizer.features(read_problem(TEXT)).input_ids)
        assert tokens[2:-1] == ["<quant>", "猫", "，", "<quant>", "椅子", "。"]


def test_a_checkpoint_that_knows_chinese_is_refused(donor):
    model, processor = tiny()
    processor.languages.append("zh")
    with pytest.raises(MwpError, match="was trained on Chinese"):
        add_chinese(model, processor, donor, [TEXT])
