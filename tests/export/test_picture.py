"""The drawing hook."""

import math
from xml.etree import ElementTree

import pytest
from awkward_games import MARKUP, Marked, MarkedPicture

import playout
from playout.export.position_data import offered, position
from playout.games import ConnectFour


def test_a_game_draws_itself_as_svg():
    state = ConnectFour()
    for move in (3, 3, 0):
        state.play(move)
    circles = ElementTree.fromstring(state._repr_svg_()).findall("{*}circle")
    color = {(float(c.get("cx")), float(c.get("cy"))): c.get("fill") for c in circles}
    assert color[3.5, 5.5] == color[0.5, 5.5]
    assert len({color[3.5, 5.5], color[3.5, 4.5], color[3.5, 3.5]}) == 3


def test_text_stays_text():
    assert [element.text for element in ElementTree.fromstring(MarkedPicture()._repr_svg_())] == [MARKUP]
    picture = playout.Picture(1, 1)
    picture.text(0, 0, "a\0b")
    assert ElementTree.fromstring(picture._repr_svg_())[0].text == "a\ufffdb"


def test_only_a_method_is_a_hook():
    state = Marked()
    state.picture = "a value like any other"
    assert state._repr_svg_() is None


def test_targets_belong_to_legal_moves():
    state = ConnectFour()
    for _ in range(6):
        state.play(0)
    assert position([state], offered([state], 0), 0)["moves"][0] == {"name": "2", "area": [1, 0, 1, 6]}
    assert [
        move["area"] for move in position([MarkedPicture()], offered([MarkedPicture()], 0), 0)["moves"]
    ] == [
        [0, 0, 1, 1],
        None,
    ]


@pytest.mark.parametrize(
    ("draw", "error", "words"),
    [
        (lambda picture: picture.circle(0, 0, 1, color='red" onload="x'), ValueError, "a colour is"),
        (lambda picture: picture.circle(0, 0, 1, color="url(#other)"), ValueError, "a colour is"),
        (lambda picture: picture.rect("0", 0, 1, 1), TypeError, "must be numbers"),
        (lambda picture: picture.polygon([(0, math.nan)]), ValueError, "must be finite"),
        (lambda picture: playout.Picture(0, 1), ValueError, "above 0"),
    ],
)
def test_bad_shapes_are_refused(draw, error, words):
    with pytest.raises(error, match=words):
        draw(playout.Picture(1, 1))


def test_the_hook_must_return_a_picture():
    class Wrong(Marked):
        def picture(self):
            return "<svg/>"

    with pytest.raises(TypeError, match=r"must return a playout\.Picture, not str"):
        Wrong()._repr_svg_()
