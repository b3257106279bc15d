import math

import numpy
import pytest
import torch

from spacy_narrative.datasets import mcnc
from spacy_narrative.evaluation.metrics import paired_difference
from spacy_narrative.formats.stories import Story
from spacy_narrative.models.contract import Choice
from spacy_narrative.papers.models import eventcomp, similarity
from spacy_narrative.papers.models.recontext_scorer import build_recontext_scorer
from spacy_narrative.papers.nn.eventcomp import EventComp, Standardize
from spacy_narrative.papers.nn.pairwise import ConditionalLSTM, rank_by_pairs, run_lstm
from spacy_narrative.papers.nn.recontext import MaskedEventModel, ReContext, WindowClassifier
from spacy_narrative.pipeline.ending_loss import ending_loss
from spacy_narrative.training.negatives import add_wrong_endings
from spacy_narrative.training.opposites import opposite_endings

NOUN, VERB = 0, 3


def test_similarity_features_against_values_worked_out_independently():
    story, ending = numpy.array([[1.0, 0, NOUN], [0, 1, VERB]]), numpy.array([[3.0, 4, VERB]])
    features = similarity.ending_features(story, ending)
    assert features["endings"] == pytest.approx([3, 4])
    assert features["similarity"] == pytest.approx([1.4 / math.sqrt(2)])
    assert features["maximized"] == pytest.approx([0.8, 0.7, 0.7, 0.7, 0.7])
    by_tag = features["part_of_speech"].reshape(6, 6)
    assert (by_tag[NOUN, VERB], by_tag[VERB, VERB], by_tag.sum()) == pytest.approx((0.6, 0.8, 1.4))


def test_a_story_and_its_swap_share_a_fold():
    choice = Choice([numpy.array([[1.0, 1, NOUN]])], [numpy.array([[2.0, 0, NOUN]]), numpy.array([[0.0, 3, NOUN]])])
    rows, first_is_right, owners = similarity.swapped_pairs(["story", "endings"], [choice], [1])
    assert rows.tolist() == [[0, 3, 2, 0, 1, 1], [2, 0, 0, 3, 1, 1]]
    assert first_is_right.tolist() == [True, False] and owners.tolist() == [0, 0]


def test_ranking_equals_averaging_each_pair_over_both_orders():
    torch.manual_seed(0)
    endings, weights = torch.randn(3, 4), torch.randn(2, 4)
    scores = rank_by_pairs(endings, weights)
    for i, j in ((0, 1), (1, 2), (2, 0)):
        forward, backward = (torch.cat([endings[a], endings[b]]) @ weights.flatten() for a, b in ((i, j), (j, i)))
        assert float(scores[i] - scores[j]) == pytest.approx(float(forward - backward) / 2, abs=1e-5)


@torch.no_grad()
def test_the_lstm_starts_each_ending_from_its_story_and_ignores_padding():
    torch.manual_seed(0)
    lstm = ConditionalLSTM(input_width=3, hidden_width=4, raw=True, attention=True)
    stories, endings = torch.randn(2, 5, 3), torch.randn(2, 4, 3)
    words, state = lstm.story(stories[1, :2])
    last = lstm.ending(endings[0, :3], state)[0][-1]
    weights = lstm.focus(torch.tanh(lstm.from_story(words) + lstm.from_ending(last))).softmax(0)
    attended = torch.tanh(lstm.project_mix((weights * words).sum(0)) + lstm.project_ending(last))
    expected = rank_by_pairs(torch.cat([last, attended]), lstm.weights)
    assert lstm(stories, [5, 2], endings, [3, 4], torch.tensor([1, 0]))[0].item() == pytest.approx(
        expected.item(), abs=1e-5
    )


@torch.no_grad()
def test_eventcomp_averages_pairs_with_each_sentence_counting_once():
    torch.manual_seed(0)
    module, events = EventComp(input_width=2, event_width=3, hidden_width=4, dropout=0), torch.randn(4, 2)
    module.eval()  # in training, the first batch sets the standardisation

    def pair(context):
        composed = torch.selu(torch.cat([module.context(events[context]), module.candidate(events[3])]))
        return module.output(torch.selu(module.hidden(composed)))

    choice = Choice([events[:2].numpy(), events[2:3].numpy()], [events[3:].numpy()])
    *arrays, count = eventcomp._collate(2, False, [choice], False)
    assert module(*map(torch.from_numpy, arrays), count) == pytest.approx(
        (pair(0) + pair(1)) / 4 + pair(2) / 2, abs=1e-5
    )


def test_inputs_are_standardised_by_the_first_training_batch_alone():
    standardize, first = Standardize(2), torch.tensor([[1.0, 10], [3, 14], [5, 18]])
    assert standardize.eval()(first).tolist() == first.tolist()
    assert standardize.train()(first).tolist() == [[-1, -1], [0, 0], [1, 1]]
    assert standardize(first + 4).tolist() == [[1, 0], [2, 1], [3, 2]]


def test_the_block_has_the_papers_sizes():
    block = ReContext(width=768, heads=4, head_width=512, dropout=0)
    assert (block.merge.in_features, block.feed_forward[0].out_features) == (2048, 3072)
    for flatten, inputs in ((False, 2 * 768), (True, 5 * 768)):
        head = WindowClassifier(block, hidden_width=61, flatten=flatten, aggregate="max", comparison_rank=0)
        assert head.hidden.weight.shape == (61, inputs)


@torch.no_grad()
def test_a_masked_event_cannot_be_seen():
    block, events = ReContext(width=8, heads=2, head_width=4, dropout=0), torch.randn(1, 5, 8)
    present, masked, other = torch.ones(1, 5, dtype=torch.bool), torch.tensor([2]), events.clone()
    other[0, 2] += 1
    vectors, attention = block(events, present, masked)
    assert torch.equal(vectors, block(other, present, masked)[0]) and attention[0, 0, 2] == 0


@pytest.mark.parametrize("flatten", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_sharing_events_between_windows_changes_no_score_and_no_gradient(flatten, seed):
    torch.manual_seed(seed)
    block = ReContext(width=8, heads=2, head_width=3, dropout=0)
    head = WindowClassifier(block, hidden_width=4, flatten=flatten, aggregate="average", comparison_rank=0).eval()
    table, windows = torch.randn(4, 8), torch.randint(-1, 4, (12, 5))  # rows recur in other slots, and some are empty
    windows[:, -1].clamp_(min=0)
    results = []
    for head.share_events in (False, True):
        scores = head(table, windows, [5, 7])
        gradients = torch.autograd.grad(scores[0] - scores[1], list(head.parameters()), materialize_grads=True)
        results.append([scores, *gradients])
    torch.testing.assert_close(*results)


@pytest.mark.parametrize("bounded", [True, False])
def test_only_an_unbounded_reconstruction_reaches_a_large_value(bounded):
    torch.manual_seed(0)
    model = MaskedEventModel(ReContext(width=8, heads=2, head_width=4, dropout=0, bounded=bounded))
    events, optimizer = torch.full((1, 5, 8), 3.0), torch.optim.Adam(model.parameters(), 0.05)
    for _ in range(80):
        guess = model(events, torch.ones(1, 5, dtype=torch.bool), torch.tensor([2]))
        optimizer.zero_grad()
        ((guess - 3) ** 2).mean().backward()
        optimizer.step()
    assert guess.mean().item() == pytest.approx(1 if bounded else 3, abs=0.15)


def test_a_paired_difference_is_less_sure_when_its_items_come_in_groups():
    first, second = [True] * 30 + [False] * 70, [False] * 20 + [True] * 10 + [False] * 70
    alone, grouped = (paired_difference(first, second, groups) for groups in (None, [str(i // 20) for i in range(100)]))
    assert alone["difference"] == grouped["difference"] == pytest.approx(0.2)
    assert alone["ci95"] == pytest.approx([0.2 - 1.96 * 0.04, 0.2 + 1.96 * 0.04], abs=0.012)
    assert grouped["ci95"] == pytest.approx([0, 0.6])


@pytest.mark.parametrize("aggregate, expected", [("average", 3), ("max", 5), ("top_quarter", 4.5)])
def test_aggregates(aggregate, expected):
    block = ReContext(width=2, heads=1, head_width=2, dropout=0)
    head = WindowClassifier(block, hidden_width=2, flatten=False, aggregate=aggregate, comparison_rank=0).eval()
    assert head._pool(torch.tensor([1.0, 5, 2, 4, 3])) == expected


def test_wrong_endings():
    story, pool = Story("a", ["Ann fed her cat."], ["Right."], 0), ["Right.", "Dog.", "Her cat.", "Cat."]
    words = ([{"ann", "her", "cat"}], [{"ann", "her", "cat"}, {"dog"}, {"her", "cat"}, {"cat"}])
    for method in ("random", "random_coherent", "coherent"):
        made = add_wrong_endings([story], pool, method, 2, words)
        wrong = [item.endings[1 - item.label] for item in made]
        assert [item.endings[item.label] for item in made] == ["Right."] * 2 and len(set(wrong) - {"Right."}) == 2
    assert wrong == ["Her cat.", "Cat."]


def test_opposite_endings_are_balanced():
    endings = ["He had a great day.", "She won.", "It was an awful trip.", "He ate."]
    made = opposite_endings([Story(text, ["Once."], [text], 0) for text in endings], 10)
    assert [story.endings[1 - story.label] for story in made] == ["He had a terrible day.", "It was a wonderful trip."]


CORPUS = {
    str(document): [
        mcnc.Occurrence(20 * document + i, f"verb{i}", i // 2, ["hero" if i % 2 else None, f"thing{i}", None])
        for i in range(20)
    ]
    for document in range(6)
}


@pytest.mark.parametrize("setting", mcnc.SETTINGS)
def test_next_event_questions(setting):
    questions = mcnc.make_questions(CORPUS, setting, {f"verb{i}" for i in range(20)})
    assert len({question.label for question in questions}) == 5
    for question in questions:
        target = question.candidates[question.label]
        wrong = [row for row in question.candidates if row != target]
        assert len(set(wrong)) == 4 and all(row % 20 != target % 20 and row not in question.context for row in wrong)
        assert all((row // 20 == target // 20) == (setting == "same_document") for row in wrong)
        if setting == "chains":
            assert question.context == list(range(target // 20 * 20 + 1, target, 2))[-8:]
        else:
            end = target - target % 2 if setting == "other_sentence" else target
            assert question.context == list(range(end - 4, end))


@pytest.mark.parametrize("seed", range(5))
def test_our_lstm_loop_gives_torchs_states_and_gradients(seed):
    torch.manual_seed(seed)
    lstm, lengths = torch.nn.LSTM(3, 4, batch_first=True), torch.randint(1, 7, (9,))
    words, start = torch.randn(9, 6, 3), torch.randn(2, 9, 4)
    packed = torch.nn.utils.rnn.pack_padded_sequence(words, lengths, batch_first=True, enforce_sorted=False)

    def results(outputs, state):
        values = torch.cat([outputs.data, *(part.view(9, 4) for part in state)])
        return values, torch.autograd.grad(values.square().sum(), list(lstm.parameters()))

    ours, theirs = run_lstm(lstm, words, lengths.tolist(), tuple(start)), lstm(packed, tuple(start[:, None]))
    torch.testing.assert_close(results(*ours), results(*theirs))


def test_the_papers_binary_loss_judges_each_ending_alone():
    scores, choice = numpy.array([[2.0], [2.0]]), Choice([], ["right", "wrong"])
    slopes = {
        loss: ending_loss(build_recontext_scorer(head_width=4, loss=loss), scores, choice, 0)[1]
        for loss in ("softmax", "binary")
    }
    assert slopes["softmax"][:, 0] == pytest.approx([-0.5, 0.5])
    assert slopes["binary"][:, 0] == pytest.approx([-0.0596, 0.4404], abs=1e-4)
