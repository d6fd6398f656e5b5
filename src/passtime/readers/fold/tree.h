// The shape of a call tree, or of the nesting of subjects. It is `Tree` in model/tree.py.
#pragma once

#include "numbering.h"

namespace passtime {

constexpr int32_t ROOT = -1;

class Tree {
  public:
    size_t size() const { return nodes_.size(); }
    const std::vector<int32_t> &parents() const { return nodes_.first; }
    const std::vector<int32_t> &labels() const { return nodes_.second; }

    int32_t child(int32_t parent, int32_t label, bool is_repeat = false) {
        int32_t node = nodes_.number(parent, label);
        if (size_t(node) == is_repeat_.size()) is_repeat_.push_back(is_repeat);
        return node;
    }

    // The node that is innermost once `label` is opened inside `node`. It folds recursion exactly as
    // `Tree.enter` does, which explains how. The groups are the scopes of `names`.
    int32_t enter(int32_t node, int32_t label, bool is_open, const Names &names) {
        if (!is_open) return child(node, label);
        tail_.assign(1, label);
        for (; is_repeat_[node]; node = parents()[node]) {
            int32_t repeated = labels()[node];
            auto same_group = [&](int32_t later) { return names[later].scope == names[repeated].scope; };
            if (std::none_of(tail_.begin(), tail_.end(), same_group)) tail_.push_back(repeated);
        }
        if (tail_.size() == 1 && labels()[node] == label) return node;
        for (size_t index = tail_.size(); index--;) node = child(node, tail_[index], true);
        return node;
    }

    // Copy `other` into this tree under new labels, and return where each of its nodes went.
    template <typename Relabel>
    std::vector<int32_t> graft(const Tree &other, Relabel relabel) {
        std::vector<int32_t> moved(other.size());
        for (size_t node = 0; node < other.size(); node++) {
            int32_t parent = other.parents()[node];
            moved[node] = child(parent == ROOT ? ROOT : moved[parent], relabel(other.labels()[node]));
        }
        return moved;
    }

  private:
    Pairs nodes_;
    std::vector<char> is_repeat_;  // whether the node's label is open further out too
    std::vector<int32_t> tail_;    // innermost first
};

}  // namespace passtime
