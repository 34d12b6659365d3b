/* Several authors edit, undo and redo at random, and the service restarts. The test keeps its own
 * account of the steps, and holds the file to it. What the scene then is, is the matter of
 * tests/api/undo-histories.test.js. */
#include <string.h>

#include "core/base/limits.h"
#include "random_edits.h"

enum { AUTHORS = 3, GROUPS = 2, TURNS = 600, CREATION = 1 };

static const char *const authors[AUTHORS] = {"first", "second", "third"};
static const char *const groups[GROUPS + 1] = {NULL, "g1", "g2"};

typedef struct step {
    bool exists;
    int author, group;
    unsigned strokes; /* those of its author's ids that continue it */
    int last, undone; /* revisions; `undone` is 0 while it is in force */
} step;

typedef struct model {
    service_fixture fixture;
    test_random random;

    step steps[TURNS + 2];
    int step_of[TURNS + 2]; /* by revision; 0 for an undo or redo */
    int author_of[TURNS + 2];
    spx_rect dirty[TURNS + 2];
    int pieces[AUTHORS][STROKE_IDS];
    int revision, newest, forgotten; /* steps up to `forgotten` can no longer be switched */

    int made[EDIT_KINDS], undos, redos, conflicts, joins;
} model;

static bool is_authors(const model *m, int index, int author) {
    return index > SPX_MAX(m->forgotten, CREATION) && m->steps[index].exists &&
           m->steps[index].author == author;
}

static void join_steps(model *m, int kept, int dropped) {
    step *into = &m->steps[kept], *from = &m->steps[dropped];
    into->strokes |= from->strokes;
    into->group = into->group ? into->group : from->group;
    from->exists = false;
    for (int i = 0; i <= m->revision; i++) {
        m->step_of[i] = m->step_of[i] == dropped ? kept : m->step_of[i];
    }
    while (!m->steps[m->newest].exists) {
        m->newest--;
    }
    m->joins++;
}

/* Whether someone else has changed ground that the step's last edit changed. */
static bool is_edited_over(const model *m, const step *s) {
    for (int i = s->last + 1; i <= m->revision; i++) {
        if (m->author_of[i] != s->author &&
            !spx_rect_is_empty(spx_rect_clip(m->dirty[i], m->dirty[s->last]))) {
            return true;
        }
    }
    return false;
}

/* An edit is one step with its group, and with every stroke that it continues. */
static void record_edit(model *m, int author, int group, unsigned strokes) {
    int chosen = 0;
    bool has_group = false;
    for (int i = m->newest; i > 0; i--) {
        step *s = &m->steps[i];
        if (!is_authors(m, i, author)) {
            continue;
        }
        bool is_group = group && s->group == group && !has_group && !s->undone;
        if ((is_group && !is_edited_over(m, s)) || (!s->undone && (s->strokes & strokes))) {
            if (chosen) {
                join_steps(m, i, chosen);
            }
            chosen = i;
        }
        has_group |= is_group;
        s->strokes &= ~strokes;
    }
    if (!chosen) {
        chosen = ++m->newest;
        m->steps[chosen] = (step){.exists = true, .author = author};
        m->forgotten = (int)SPX_MAX(m->forgotten, chosen - m->fixture.def.undo_depth);
    }
    step *s = &m->steps[chosen];
    s->group = group ? group : s->group;
    s->strokes |= strokes;
    s->last = ++m->revision;
    m->step_of[m->revision] = chosen;
}

static void edit(model *m, int author) {
    random_edit next = edit_choose(&m->random);
    memcpy(next.pieces, m->pieces[author], sizeof next.pieces);
    int group = random_below(&m->random, 6) ? 0 : 1 + random_below(&m->random, GROUPS);
    spx_edit_request edit_request = fixture_request(authors[author]);
    edit_request.edit = edit_make;
    edit_request.user = &next;
    edit_request.group = groups[group];
    edit_request.is_dry_run = random_below(&m->random, 15) == 0;
    spx_problem problem = fixture_submit(&m->fixture, edit_request);
    expect(!problem.code || spx_err_status(problem.code) < 500, "%s", problem.detail);
    bool may_stand = !problem.code && !edit_request.is_dry_run;
    if (may_stand &&
        (next.kind == EDIT_PAINT || (int)fixture_revision(&m->fixture) > m->revision)) {
        record_edit(m, author, group, next.strokes);
        memcpy(m->pieces[author], next.pieces, sizeof next.pieces);
        m->made[next.kind]++;
    }
}

/* The step in force that the author last added to; or the one last undone, if that was later. */
static int latest_step(const model *m, int author, bool is_undo) {
    int in_force = 0, undone = 0;
    for (int i = 1; i <= m->newest; i++) {
        const step *s = &m->steps[i];
        if (is_authors(m, i, author) && !s->undone && s->last > m->steps[in_force].last) {
            in_force = i;
        } else if (is_authors(m, i, author) && s->undone > m->steps[undone].undone) {
            undone = i;
        }
    }
    if (is_undo) {
        return in_force;
    }
    return m->steps[undone].undone > m->steps[in_force].last ? undone : 0;
}

static void switch_step(model *m, int author, bool is_undo) {
    spx_edit_request edit_request = fixture_request(authors[author]);
    edit_request.kind = is_undo ? "undo" : "redo";
    edit_request.switches = is_undo ? SPX_UNDO : SPX_REDO;
    int index = latest_step(m, author, is_undo);
    if (random_below(&m->random, 2)) {
        int span = random_below(&m->random, 2) ? m->revision : SPX_MIN(m->revision, 10);
        edit_request.switched_revision = (uint64_t)(m->revision - random_below(&m->random, span));
        index = m->step_of[edit_request.switched_revision];
    }
    spx_problem problem = fixture_submit(&m->fixture, edit_request);
    step *s = &m->steps[index];
    if (index <= SPX_MAX(m->forgotten, CREATION)) {
        expect(problem.code == SPX_ERR_NO_STEP, "at %d, no step was expected", m->revision);
    } else if (problem.code) {
        expect(problem.code == SPX_ERR_CONFLICT && (s->undone == 0) == is_undo, "at %d: %s",
               m->revision, problem.detail);
        m->conflicts++;
    } else if ((s->undone == 0) == is_undo) {
        m->revision++;
        s->undone = is_undo ? m->revision : 0;
        ++*(is_undo ? &m->undos : &m->redos);
    }
}

static spx_err check_row(void *user, const spx_log_row *row) {
    model *m = user;
    m->dirty[row->change.revision] = row->change.dirty;
    int index = m->step_of[row->change.revision], first = 1;
    while (index && m->step_of[first] != index) {
        first++;
    }
    expect(index <= m->forgotten || ((int)row->step_revision == first &&
                                     row->is_undone == (m->steps[index].undone != 0)),
           "at %d, revision %d has the wrong step or state", m->revision,
           (int)row->change.revision);
    return SPX_OK;
}

static void check(model *m) {
    uint64_t revision = fixture_revision(&m->fixture);
    spx_problem problem = {0};
    expect((int)revision == m->revision, "the scene is at %d, and the model at %d", (int)revision,
           m->revision);
    expect(!spx_open_scene_history(m->fixture.open_scene, revision, revision, NULL, TURNS,
                                   check_row, m, &problem),
           "%s", problem.detail);
    expect(fixture_count(&m->fixture, "SELECT count(*) FROM pending") == 0,
           "effects were left pending");
}

static void take_turn(model *m) {
    int author = random_below(&m->random, AUTHORS), choice = random_below(&m->random, 10);
    m->author_of[m->revision + 1] = author;
    if (choice < 6) {
        edit(m, author);
    } else {
        switch_step(m, author, choice < 8);
    }
    check(m);
}

static spx_digest present_digest(const model *m) {
    const spx_snapshot *snapshot = fixture_snapshot(&m->fixture);
    spx_digest cells = snapshot_digest(snapshot);
    spx_release(snapshot);
    return cells;
}

/* A reader holds one snapshot through each run of turns, and a restart follows. */
static void take_turns(model *m, int count) {
    const spx_snapshot *held = fixture_snapshot(&m->fixture);
    spx_digest cells = snapshot_digest(held);
    for (int i = 0; i < count; i++) {
        take_turn(m);
    }
    ck_assert(spx_digest_equal(cells, snapshot_digest(held)));
    spx_release(held);
    assert_contents_exact(&m->fixture);
    cells = present_digest(m);
    fixture_restart(&m->fixture);
    ck_assert(spx_digest_equal(cells, present_digest(m)));
    check(m);
}

TEST_ROUNDS_UNLESS(the_log_always_has_the_steps_that_were_made, 4, lacks_long_run) {
    static const int64_t depths[] = {SPX_MAX_UNDO_DEPTH, 3, 8, 30};
    model m = {.random = {(uint64_t)_i + 1}, .revision = 1, .newest = CREATION};
    m.steps[CREATION].exists = true;
    m.step_of[1] = CREATION;
    fixture_open(&m.fixture, depths[_i % 4], _i % 2 ? 0 : 1 << 24);
    for (int left = TURNS, count; left > 0; left -= count) {
        count = 1 + random_below(&m.random, SPX_MIN(left, 60));
        take_turns(&m, count);
    }

    /* The run met what it was meant to. */
    for (int kind = 0; kind < EDIT_KINDS; kind++) {
        ck_assert_msg(m.made[kind] > 0, "no edit of kind %d stood", kind);
    }
    ck_assert_int_gt(m.undos, 10);
    ck_assert_int_gt(m.redos, 0);
    if (depths[_i % 4] >= 30) {
        ck_assert_int_gt(m.joins, 0);
    }
    ck_assert(m.conflicts > 0 || depths[_i % 4] < TURNS);
    fixture_close(&m.fixture);
}
END_TEST
