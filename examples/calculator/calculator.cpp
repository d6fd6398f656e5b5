// A compiler from arithmetic in Polish notation to stack code, with timers.
//
//     c++ -O2 -I "$(passtime --include-dir)" calculator.cpp -o calculator
//     passtime run -- ./calculator 2000

#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#define PASSTIME_IMPLEMENTATION
#include <passtime.h>

struct Node;
using Tree = std::unique_ptr<Node>;

struct Node {
    char kind;  // '+', '*', 'x', or '#' for a constant
    int value;
    Tree left, right;
};

static std::string expression(int seed, int depth) {
    if (!depth) return {"x0123"[seed % 5]};
    return "+*"[seed % 3 == 0] + expression((seed * 31 + 1) % 1009, depth - 1) +
           expression((seed * 31 + 8) % 1009, depth - 1);
}

static Tree parse(const char *&next) {
    char token = *next++;
    if (token == '+' || token == '*') return Tree(new Node{token, 0, parse(next), parse(next)});
    return Tree(new Node{token == 'x' ? 'x' : '#', token - '0', nullptr, nullptr});
}

static void fold(Tree &node) {
    if (!node->left) return;
    fold(node->left);
    fold(node->right);
    if (node->left->kind != '#' || node->right->kind != '#') return;
    passtime_count("constants folded", 1);
    int a = node->left->value, b = node->right->value;
    *node = {'#', (node->kind == '+' ? a + b : a * b) % 256, nullptr, nullptr};
}

static void simplify(Tree &node) {
    if (!node->left) return;
    simplify(node->left);
    simplify(node->right);
    int neutral = node->kind == '*';
    if (node->left->kind == '#' && node->left->value == neutral) node = std::move(node->right);
    else if (node->right->kind == '#' && node->right->value == neutral) node = std::move(node->left);
}

static void emit(const Node &node, std::vector<std::string> &code) {
    if (node.left) emit(*node.left, code), emit(*node.right, code), code.push_back({node.kind});
    else code.push_back("push " + (node.kind == 'x' ? "x" : std::to_string(node.value)));
}

static const struct {
    const char *name;
    void (*run)(Tree &);
} PASSES[] = {{"fold", fold}, {"simplify", simplify}};

// Returns the number of instructions.
static size_t compile(const std::string &name, const char *source) {
    passtime_begin_on("parse", "function", name.c_str());
    Tree tree = parse(source);
    passtime_end();
    for (auto &pass : PASSES) {
        PASSTIME_SCOPE_ON(pass.name, "function", name);
        pass.run(tree);
    }
    PASSTIME_SCOPE_ON("emit", "function", name);
    std::vector<std::string> code;
    emit(*tree, code);
    tree.reset();  // freeing is work too, and would otherwise come after the timer has ended
    return code.size();
}

static std::vector<std::string> generate(int count) {
    PASSTIME_SCOPE("generate");
    std::vector<std::string> sources;
    for (int seed = 0; seed < count; seed++) sources.push_back(expression(seed, 8));
    return sources;
}

int main(int count, char **words) {
    size_t size = 0, number = 0;
    for (auto &source : generate(count > 1 ? std::stoi(words[1]) : 1))
        size += compile("f" + std::to_string(number++), source.c_str());
    std::printf("%zu instructions\n", size);
}
