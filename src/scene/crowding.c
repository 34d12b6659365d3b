#include "scene/crowding.h"

enum { SQUARE_M = 32 };

typedef SPX_ARRAY(const spx_object *) object_list;

typedef struct crowd {
    size_t objects, points;
} crowd;

static crowd with(crowd c, const spx_object *object) {
    return (crowd){c.objects + 1, c.points + object->shape.count};
}

static bool is_too_large(crowd c) {
    return c.objects > SPX_MAX_CROWD_OBJECTS || c.points > SPX_MAX_CROWD_POINTS;
}

static spx_err refuse(crowd c, spx_rect square, spx_problem *problem) {
    spx_limit limit =
        c.objects > SPX_MAX_CROWD_OBJECTS ? SPX_LIMIT_CROWD_OBJECTS : SPX_LIMIT_CROWD_POINTS;
    return SPX_FAIL(
        problem, LIMIT_EXCEEDED,
        "The bounds of %zu objects, with %zu points, would reach the %d m square at [%.0f, %.0f] "
        "(the limit %s is %d). Cut long shapes into short ones, join those that overlap, or paint "
        "instead.",
        c.objects, c.points, SQUARE_M, square.x0, square.z0, spx_limit_name(limit),
        spx_limit_value(limit));
}

/* Halves the squares until each part is within the limits. `all_over` counts the objects that are
 * known to reach every square, and the items, which it reorders, are those that may reach some. */
static spx_err descend(spx_box squares, crowd all_over, const spx_object **items, size_t count,
                       spx_problem *problem) {
    spx_rect rect = spx_box_rect(squares, SQUARE_M);
    crowd anywhere = all_over;
    size_t partial = 0;
    for (size_t i = 0; i < count; i++) {
        const spx_object *object = items[i];
        if (!spx_rect_touches(object->bounds, rect)) {
            continue;
        }
        anywhere = with(anywhere, object);
        if (spx_rect_covers(object->bounds, rect)) {
            all_over = with(all_over, object);
        } else {
            items[i] = items[partial];
            items[partial++] = object;
        }
    }
    if (!is_too_large(anywhere)) {
        return SPX_OK;
    }
    if (spx_box_area(squares) == 1) {
        return refuse(anywhere, rect, problem);
    }
    spx_box first = squares, second = squares;
    if (squares.x1 - squares.x0 > squares.z1 - squares.z0) {
        first.x1 = second.x0 = squares.x0 + (squares.x1 - squares.x0) / 2;
    } else {
        first.z1 = second.z0 = squares.z0 + (squares.z1 - squares.z0) / 2;
    }
    SPX_TRY(descend(first, all_over, items, partial, problem));
    return descend(second, all_over, items, partial, problem);
}

static bool add_to_list(void *user, const spx_object *object) {
    return object->role == SPX_OBJECT_REMOVAL || SPX_PUSH((object_list *)user, object);
}

spx_err spx_crowding_check(const spx_object_set *objects, spx_rect rect, spx_problem *problem) {
    spx_box squares = spx_rect_squares(spx_rect_grow(rect, 1), SQUARE_M);
    object_list list = {0};
    spx_err err = spx_object_set_visit(objects, spx_box_rect(squares, SQUARE_M), add_to_list, &list)
                      ? descend(squares, (crowd){0}, list.items, list.count, problem)
                      : spx_no_memory(problem);
    spx_free(list.items);
    return err;
}
