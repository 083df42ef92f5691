"""The line-up of fights/fifth.play on dnd5e-engine, which needs Python 3.12.

That engine plays the 2024 rules on a grid, so it is a like job and not the same one. The two sides
start face to face, and the heroes use weapons and cantrips on the weakest foe in reach.
"""

import asyncio
import logging
import random
from contextlib import suppress

import dnd5e_engine as engine

SCORES = ("strength", "dexterity", "constitution", "intelligence", "wisdom", "charisma")
HEROES = {  # Class, hit points, armour class, scores, and a weapon or a spell.
    "Brenna": ("fighter", 44, 18, (18, 14, 15, 9, 13, 11), "longsword", None),
    "Odo": ("cleric", 48, 18, (13, 12, 16, 8, 18, 10), None, "sacred-flame"),
    "Pip": ("rogue", 38, 16, (8, 19, 14, 12, 13, 11), "shortbow", None),
    "Maelis": ("wizard", 32, 12, (8, 15, 14, 18, 12, 10), None, "fire-bolt"),
}
MONSTERS = [("ogre", 59, 11), ("bugbear-warrior", 27, 16), ("wolf", 11, 13)] * 2
MOST_TURNS = 1000

logging.disable()  # It warns of each effect that its data lacks.


def party(generator):
    return [
        engine.PartyMemberSpec(
            entity_id=f"char:{name}",
            name=name,
            initiative=generator.randint(1, 20),
            hp_current=hp,
            hp_max=hp,
            ac=ac,
            attack_bonus=7,
            character_level=5,
            class_slug=role,
            equipment=(weapon,) if weapon else (),
            spells_known=[spell] if spell else [],
            zone_id=engine.cell_id(3, 2 + place),
            **dict(zip(SCORES, scores, strict=True)),
        )
        for place, (name, (role, hp, ac, scores, weapon, spell)) in enumerate(HEROES.items())
    ]


def encounter(generator):
    return [
        engine.EncounterMemberSpec(
            entity_id=f"mon:{place}",
            entity_type="Monster",
            name=slug,
            monster_template_slug=slug,
            initiative=generator.randint(1, 20),
            hp_current=hp,
            hp_max=hp,
            ac=ac,
            zone_id=engine.cell_id(4, 1 + place),
        )
        for place, (slug, hp, ac) in enumerate(MONSTERS)
    ]


def standing(view, side):
    return sorted((one for one in side if view.tracked_hp[one] > 0), key=view.tracked_hp.get)


def distance(view, one, other):
    cells = [engine.parse_cell(view.actor_zone[each]) for each in (one, other)]
    return max(abs(a - b) for a, b in zip(*cells, strict=True))


def actor(view):
    return view.initiative[view.current_turn_index].entity_id


async def play_hero(handle, hero):
    *_, weapon, spell = HEROES[hero.removeprefix("char:")]
    view = engine.get_live(handle)
    for _ in range(2 if hero == "char:Brenna" else 1):
        foes = standing(view, sorted(view.encounter_ids))
        foes = [foe for foe in foes if weapon != "longsword" or distance(view, hero, foe) == 1]
        if view.ended or actor(view) != hero or not foes:
            break
        intent = engine.PlayerIntent(
            intent_type="attack" if weapon else "cast_spell",
            target_id=foes[0],
            weapon_id=weapon,
            spell_id=spell,
        )
        with suppress(engine.IntentRejectedError):  # Such as by a hero who is down.
            await engine.submit_player_intent(handle, hero, intent)
        view = engine.get_live(handle)
    if not view.ended and actor(view) == hero:
        await engine.submit_player_intent(handle, hero, engine.PlayerIntent(intent_type="pass"))


async def fight(seed):
    generator = random.Random(seed)
    start = await engine.start_combat(
        session_id=f"fight {seed}",
        party=party(generator),
        encounter=encounter(generator),
        grid_scene=engine.GridScene(width=8, height=8),
        rng_seed=seed,
    )
    for _ in range(MOST_TURNS):
        view = engine.get_live(start.handle)
        if view.ended or not (
            standing(view, view.party_ids) and standing(view, view.encounter_ids)
        ):
            break
        if actor(view) in view.party_ids:
            await play_hero(start.handle, actor(view))
        else:
            await engine.advance_monster_turn(start.handle)
    await engine.end_combat(start.handle)
    return bool(standing(view, view.party_ids)), view.round_number


def simulate(runs):
    """Return whether the heroes won, and in how many rounds, for each fight."""
    return [asyncio.run(fight(random.getrandbits(32))) for _ in range(runs)]
