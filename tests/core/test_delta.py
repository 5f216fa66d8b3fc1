from hypothesis import given
from hypothesis import strategies as st

from dual_bridge.core.delta import Delta
from dual_bridge.core.turn import Answer

texts = st.text("ab🙂", max_size=8)
answers = st.builds(Answer, text=texts, reasoning=texts, model=st.none() | texts)


@given(answers, answers)
def test_a_delta_gives_the_new_answer_and_repeats_nothing_that_was_kept(old, new):
    delta = Delta.between(old, new)
    assert delta.apply(old) == new
    assert not delta.rest.text or delta.rest.text[0] != old.text[delta.kept_text :][:1]
