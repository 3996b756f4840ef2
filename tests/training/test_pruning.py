import pytest
import torch
from tiny import TEXTS, first_state, tiny
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers
from transformers import PreTrainedTokenizerFast

from modeling_mwp import MwpProcessor
from modeling_mwp.checkpoints import load_pretrained, save_pretrained
from pruning import prune_vocabulary


def byte_level():
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.train_from_iterator(TEXTS, trainers.BpeTrainer(vocab_size=200, show_progress=False))
    tokenizer.add_special_tokens(["[CLS]", "[SEP]", "<quant>"])
    ends = [(token, tokenizer.token_to_id(token)) for token in ("[CLS]", "[SEP]")]
    tokenizer.post_processor = processors.TemplateProcessing("[CLS] $A [SEP]", special_tokens=ends)
    model, processor = tiny()
    model.encoder.resize_token_embeddings(tokenizer.get_vocab_size(), mean_resizing=False)
    return model, MwpProcessor(PreTrainedTokenizerFast(tokenizer_object=tokenizer), processor.settings)


@pytest.mark.parametrize("make", [tiny, byte_level])
def test_the_given_texts_are_read_as_before_by_a_smaller_vocabulary(make, tmp_path):
    model, processor = make()
    words, expected = len(processor.tokenizer), first_state(model, processor(TEXTS[:2])).question
    save_pretrained(model, prune_vocabulary(model, processor, TEXTS[:2], 1), tmp_path)
    model, pruned = load_pretrained(tmp_path)
    assert model.get_input_embeddings().num_embeddings == len(pruned.tokenizer) < words - 15
    torch.testing.assert_close(first_state(model, pruned(TEXTS[:2])).question, expected)
    other = [one(TEXTS[4:])["input_ids"].shape[1] for one in (processor, pruned)]
    assert other[0] < other[1]
