#include "driver/tiers/advise/timeline.h"

#include "elfgen/base/numbers.h"

#include <stdlib.h>

// A segment tree, whose root is node 1. Each node has what was added to all its slots at once, and
// its highest slot, counting what was added to it and below it.
struct peak_tree {
    struct node {
        uint64_t added, highest;
    } * nodes;
    size_t leaves;
};

struct timeline timeline_new(const struct problem *problem)
{
    struct peak_tree *trees = must_calloc(problem->processes + 1, sizeof *trees);
    for (size_t i = 0; i < problem->processes; i++) {
        for (trees[i].leaves = 1; trees[i].leaves < problem->clocks[i].count;)
            trees[i].leaves *= 2;
        trees[i].nodes = must_calloc(2 * trees[i].leaves, sizeof(struct node));
    }
    return (struct timeline){trees, problem->processes, 0};
}

void timeline_free(struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->processes; i++)
        free(timeline->trees[i].nodes);
    free(timeline->trees);
}

static void lift(struct node *node, uint64_t amount)
{
    node->added += amount;
    node->highest += amount;
}

static void refresh(struct node *nodes, size_t at)
{
    nodes[at].highest = nodes[at].added + max_u64(nodes[2 * at].highest, nodes[2 * at + 1].highest);
}

static void tree_add(struct peak_tree *tree, const struct step *step, uint64_t amount)
{
    size_t first = tree->leaves + step->from, last = tree->leaves + step->to - 1;
    for (size_t low = first, high = last + 1; low < high; low /= 2, high /= 2) {
        if (low % 2)
            lift(&tree->nodes[low++], amount);
        if (high % 2)
            lift(&tree->nodes[--high], amount);
    }
    for (first /= 2, last /= 2; first; first /= 2, last /= 2) {
        refresh(tree->nodes, first);
        refresh(tree->nodes, last);
    }
}

// `times` is 1 or, wrapping around, -1.
static void add_times(struct timeline *timeline, const struct usage *usage, uint64_t times)
{
    timeline->peak += times * usage->steady;
    for (size_t i = 0; i < usage->count; i++) {
        struct peak_tree *tree = &timeline->trees[usage->steps[i].process];
        timeline->peak -= tree->nodes[1].highest;
        tree_add(tree, &usage->steps[i], times * usage->steps[i].amount);
        timeline->peak += tree->nodes[1].highest;
    }
}

void timeline_add(struct timeline *timeline, const struct usage *usage)
{
    add_times(timeline, usage, 1);
}

void timeline_remove(struct timeline *timeline, const struct usage *usage)
{
    add_times(timeline, usage, UINT64_MAX);
}

bool timeline_fit(struct timeline *timeline, const struct usage *usage, uint64_t capacity)
{
    // Step by step, since most objects that do not fit show it early.
    struct usage added = {usage->steady, usage->steps, 0};
    timeline_add(timeline, &added);
    while (timeline->peak <= capacity && added.count < usage->count)
        timeline_add(timeline, &(struct usage){0, &usage->steps[added.count++], 1});
    if (timeline->peak <= capacity)
        return true;
    timeline_remove(timeline, &added);
    return false;
}

uint32_t *timeline_busiest(const struct timeline *timeline)
{
    uint32_t *slots = must_calloc(timeline->processes + 1, sizeof *slots);
    for (size_t i = 0; i < timeline->processes; i++) {
        const struct peak_tree *tree = &timeline->trees[i];
        size_t at = 1;
        while (at < tree->leaves)
            at = 2 * at + (tree->nodes[2 * at + 1].highest > tree->nodes[2 * at].highest);
        slots[i] = (uint32_t)(at - tree->leaves);
    }
    return slots;
}

uint64_t usage_in(const struct usage *usage, const uint32_t *slots)
{
    uint64_t amount = usage->steady;
    for (size_t i = 0; i < usage->count; i++) {
        const struct step *step = &usage->steps[i];
        if (step->from <= slots[step->process] && slots[step->process] < step->to)
            amount += step->amount;
    }
    return amount;
}
