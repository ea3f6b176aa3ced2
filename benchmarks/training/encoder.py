"""Fine-tunes the sentence encoder, and replaces its adapter. Train the classifiers again afterwards.

It needs torch, transformers and peft, and takes 25 minutes on one core.
"""

import random
import re

import numpy as np
import torch
from peft import LoraConfig, get_peft_model
from torch.nn.functional import cross_entropy, normalize
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

from benchmarks.training.language_lines import training_sets
from manager.language.features import tidied
from manager.language.tuning import ADAPTER

BASE = "sentence-transformers/all-MiniLM-L6-v2"
RANK, EPOCHS, BATCH, RATE, SHARPNESS = 24, 5, 48, 1.5e-3, 20
# Few lines have a topic, and to the other tasks all topics are alike.
WEIGHT_OF_TASK = {"intent": 1, "topic": 2, "comfort": 1}
UNLABELLED = -100
FILLERS = ("um", "uh", "ok", "okay", "so", "well", "oh", "sorry", "actually", "hmm", "right", "hey", "like")
ENDINGS = ("please", "thanks", "pls", "i think", "if you can", "now")
TEXTED = {"you": "u", "are": "r", "your": "ur", "too": "2", "for": "4", "please": "plz", "what": "wat"}


def varied(text, chance):
    """With a filler, a stutter, a drawl or a slip of typing, now and then."""
    words, roll = tidied(text).split() or ["?"], chance.random()
    at = chance.randrange(len(words))
    if roll < 0.12 and len(words) > 1:
        words.insert(0, chance.choice(FILLERS))
    elif roll < 0.16 and len(words) > 1:
        words.append(chance.choice(ENDINGS))
    elif roll < 0.2:
        words.insert(at, chance.choice((words[at], "um", "uh")))
    elif roll < 0.28 and len(word := words[at]) > 3:
        cut = chance.randrange(1, len(word) - 1)
        words[at] = word[:cut] + word[cut + 1] + chance.choice(("", word[cut])) + word[cut + 2 :]
    elif roll < 0.3:
        words[at] = re.sub("[aeiou]", lambda vowel: vowel[0] * 3, words[at], count=1)
    elif roll < 0.34:
        words = [TEXTED.get(word, word) for word in words]
    return " ".join(words).replace("'", chance.choice(("'", "'", "")))


def batches_of(rows, chance):
    """Lines of like length go together, which saves padding."""
    lines = sorted(
        ((varied(text, chance), labels) for text, labels in rows),
        key=lambda row: len(row[0]) + 9 * chance.random(),
    )
    batches = [lines[start : start + BATCH] for start in range(0, len(lines), BATCH)]
    chance.shuffle(batches)
    return batches


def main():
    torch.manual_seed(0)
    chance, sets = random.Random(0), training_sets()[0]
    names = [sorted({label for _, label in pairs}) for pairs in sets.values()]
    labelled = {}
    for task, pairs in enumerate(sets.values()):
        for text, label in pairs:
            labelled.setdefault(text, [UNLABELLED] * len(sets))[task] = names[task].index(label)
    rows = [*labelled.items()]
    tokenizer = AutoTokenizer.from_pretrained(BASE)
    # On a processor, plain attention at 16 bits takes half the time of the default.
    base = AutoModel.from_pretrained(BASE, add_pooling_layer=False, attn_implementation="eager").bfloat16()
    model = get_peft_model(base, LoraConfig(r=RANK, lora_alpha=RANK, target_modules="all-linear"))
    heads = torch.nn.ModuleList(torch.nn.Linear(base.config.hidden_size, len(each)) for each in names)
    learning = [each for each in (*model.parameters(), *heads.parameters()) if each.requires_grad]
    optimiser = torch.optim.AdamW(learning, lr=RATE, fused=True)
    steps = EPOCHS * -(-len(rows) // BATCH)
    schedule = get_linear_schedule_with_warmup(optimiser, steps // 12, steps)
    for epoch in range(EPOCHS):
        losses = []
        for batch in batches_of(rows, chance):
            given = tokenizer(
                [text for text, _ in batch], padding=True, truncation=True, max_length=48, return_tensors="pt"
            )
            wanted = torch.tensor([labels for _, labels in batch])
            with torch.autocast("cpu", torch.bfloat16):
                tokens = model(**given).last_hidden_state
            meaning = SHARPNESS * normalize((tokens.float() * given["attention_mask"][..., None]).sum(1))
            loss = sum(
                WEIGHT_OF_TASK[name]
                * cross_entropy(head(meaning), wanted[:, task], reduction="sum", label_smoothing=0.05)
                for task, (name, head) in enumerate(zip(sets, heads, strict=True))
            )
            (loss / BATCH).backward()
            torch.nn.utils.clip_grad_norm_(learning, 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            losses.append(loss.item() / BATCH)
        print(f"epoch {epoch + 1}: loss {np.mean(losses):.3f}", flush=True)
    adapter = {
        name.removeprefix("base_model.model.").removesuffix(".default.weight"): weights.detach()
        .half()
        .numpy()
        for name, weights in model.named_parameters()
        if "lora_" in name
    }
    np.savez_compressed(ADAPTER, **adapter)


if __name__ == "__main__":
    main()
