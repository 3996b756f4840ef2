"""Tiny random models that need no download."""

import re
import string

import torch
from transformers import BertConfig, BertModel, BertTokenizer

from modeling_mwp.algebra.operators import OPERATORS
from modeling_mwp.configuration import MwpConfig
from modeling_mwp.modeling import MwpModel
from modeling_mwp.network.decoder import Taught
from modeling_mwp.processing import MwpProcessor

PROBLEMS = {
    "A shelf holds 18 jars. 7 are added and 4 break. How many are left?": "18 + 7 - 4",
    "Mia packs 6 boxes of 9 pears and eats 5. How many pears remain?": "6 * 9 - 5",
    "A hall has 30 red and 42 blue chairs in 8 rows. How many chairs are in a row?": "(30 + 42) / 8",
    "Ben has 11 cats. How many ears do they have?": "11 * 2",
    "A tank of 50 litres loses 3 litres a day for 9 days, then gains 14. How much is in it?": "50 - 3 * 9 + 14",
}
TEXTS, EQUATIONS = list(PROBLEMS), list(PROBLEMS.values())
ALL_OPERATORS = ["+", "-", "*", "/", "^", "floordiv", "ceildiv", "mod"]


def tiny_tokenizer():
    words = sorted(set(re.findall(r"[a-z]{2,}", " ".join(TEXTS).lower())))
    letters = string.ascii_lowercase + string.digits
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *string.punctuation, *words]
    tokens += [f"##{letter}" for letter in letters]
    return BertTokenizer(vocab={token: index for index, token in enumerate(tokens)}, model_max_length=512)


def tiny_encoder_config(vocabulary, dropout=0.0):
    return BertConfig(
        vocab_size=vocabulary,
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=64,
        hidden_dropout_prob=dropout,
        attention_probs_dropout_prob=dropout,
        initializer_range=0.1,
    )


def save_tiny_encoder(folder):
    torch.manual_seed(0)
    tokenizer = tiny_tokenizer()
    tokenizer.save_pretrained(folder)
    BertModel(tiny_encoder_config(len(tokenizer), dropout=0.1)).save_pretrained(folder)
    return folder


def tiny(**settings):
    torch.manual_seed(0)
    tokenizer = tiny_tokenizer()
    tokenizer.add_special_tokens({"extra_special_tokens": ["<quant>"]})
    config = MwpConfig(encoder_config=tiny_encoder_config(len(tokenizer)), **{"decoder_size": 32, **settings})
    return MwpModel(config).eval(), MwpProcessor(tokenizer, vars(config))


def first_state(model, batch):
    return model.encode(**batch)[0]


def after_step(model, state, *step):
    """The state after an operator on two operands, in a batch of one."""
    return model.decoder.advance(state, Taught(torch.tensor([step]), state.present[:, :0]))


def overfit(model, processor, updates=120):
    batch = processor(TEXTS, EQUATIONS)
    optimizer = torch.optim.Adam(model.parameters(), lr=3e-3)
    for _ in range(updates):
        optimizer.zero_grad()
        model(**batch).loss.backward()
        optimizer.step()
    return model, processor


def answers(model, processor, texts, **options):
    batch = processor(texts)
    return processor.decode(model.generate(**batch, **options), batch)


def tiny_curriculum(**settings):
    """With every operator and addition of the bundled model, for both languages."""
    everything = {
        "constants": ["0", "1", "2", "4", "10", "100", "0.01", "x", "y"],
        "operators": [row.symbol for row in OPERATORS.values() if row.chosen],
        **dict.fromkeys(["operator_gates", "magnitudes", "units", "answer_form", "answerability"], True),
        **dict.fromkeys(["mark_used", "see_rest", "value_features"], True),
        "constant_pairs": False,
        "kept_operands": 6,
        "beam_size": 2,
    }
    model, processor = tiny(**everything | settings)
    return model, MwpProcessor(processor.tokenizer, vars(model.config), languages=["en", "zh"])
