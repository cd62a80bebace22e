from hypothesis import given
from hypothesis import strategies as st

from editnts.model.program import DELETE, KEEP, STOP, Op, Step, execute, expert, program_for, swaps_in

words = st.lists(st.sampled_from("abcd"), max_size=8)


def test_the_papers_table_2():
    program = expert("the line between combat is getting blurry".split(), "war is changing".split())
    assert " ".join(map(str, program)) == "ADD(war) DELETE DELETE DELETE DELETE KEEP ADD(changing) DELETE DELETE"


def test_an_early_stop_keeps_the_rest():
    assert execute(list("abcd"), [Step(Op.ADD, "x"), DELETE, KEEP, STOP, DELETE]) == list("xbcd")


def distance(source, target):
    if not source or not target:
        return len(source) + len(target)
    if source[0] == target[0]:
        return distance(source[1:], target[1:])
    return 1 + min(distance(source[1:], target), distance(source, target[1:]))


@given(words, words)
def test_the_experts_program_is_a_shortest_path_that_adds_before_it_deletes(source, target):
    program = expert(source, target)
    assert execute(source, program) == target
    assert sum(step.op is not Op.KEEP for step in program) == distance(source, target)
    assert "DELETE ADD" not in " ".join(map(str, program))
    assert program_for(source, swaps_in(program), 0, len(source)) == program
