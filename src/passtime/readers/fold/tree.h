// The shape of a call tree, or of the nesting of subjects. It is `Tree` in model/tree.py.
#pragma once

#include "numbering.h"

namespace passtime {

constexpr int32_t ROOT = -1;

class Tree {
  public:
    std::vector<int32_t> parents, labels;

    size_t size() const { return parents.size(); }

    int32_t child(int32_t parent, int32_t label, bool is_repeat = false) {
        if (size_t(label) >= first_.size()) first_.resize(2 * size_t(label) + 1);
        Place &first = first_[label];
        if (first.node == NONE) return (first = {parent, add(parent, label, is_repeat)}).node;
        if (first.parent == parent) return first.node;
        size_t other = others_.number(parent, label);
        if (other == other_nodes_.size()) other_nodes_.push_back(add(parent, label, is_repeat));
        return other_nodes_[other];
    }

    // The node that is innermost once `label` is opened inside `node`. It folds recursion exactly as
    // `Tree.enter` does, which explains how. The groups are the scopes of `names`.
    int32_t enter(int32_t node, int32_t label, bool is_open, const Names &names) {
        if (!is_open) return child(node, label);
        tail_.assign(1, label);
        for (; is_repeat_[node]; node = parents[node]) {
            int32_t repeated = labels[node];
            auto same_group = [&](int32_t later) { return names[later].scope == names[repeated].scope; };
            if (std::none_of(tail_.begin(), tail_.end(), same_group)) tail_.push_back(repeated);
        }
        if (tail_.size() == 1 && labels[node] == label) return node;
        for (size_t index = tail_.size(); index--;) node = child(node, tail_[index], true);
        return node;
    }

    // Copy `other` into this tree under new labels, and return where each of its nodes went.
    template <typename Relabel>
    std::vector<int32_t> graft(const Tree &other, Relabel relabel) {
        std::vector<int32_t> moved(other.size());
        for (size_t node = 0; node < other.size(); node++) {
            int32_t parent = other.parents[node];
            moved[node] = child(parent == ROOT ? ROOT : moved[parent], relabel(other.labels[node]));
        }
        return moved;
    }

  private:
    struct Place {
        int32_t parent = ROOT, node = NONE;
    };

    int32_t add(int32_t parent, int32_t label, bool is_repeat) {
        check(size() + 1, LABELS);
        parents.push_back(parent);
        labels.push_back(label);
        is_repeat_.push_back(is_repeat);
        return size() - 1;
    }

    // Most labels have one node, which is found without hashing.
    LargeVector<Place> first_;
    Pairs others_;
    std::vector<int32_t> other_nodes_;
    std::vector<char> is_repeat_;  // whether the node's label is open further out too
    std::vector<int32_t> tail_;    // innermost first
};

}  // namespace passtime
