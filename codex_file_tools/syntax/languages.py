"""All that is known of each language, as data. The words in the table are node types of its tree-sitter grammar."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from codex_file_tools.text.document import Document

Words = frozenset[str]
_NONE: Words = frozenset()
_BLOCK_COMMENT = r"/\*(?s:.*?)\*/"
_HASH_COMMENT = r"(?<!\S)#.*"


def _words(text: str) -> Words:
    return frozenset(text.split())


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    # The module and the function in it that give the grammar.
    grammar: str
    # Suffixes and whole names of files, in lower case, and the programs that a `#!` line may name.
    files: Words
    interpreters: Words = _NONE

    functions: Words = _NONE
    containers: Words = _NONE
    # Containers only if they have a body: `struct point` also stands in parameters.
    containers_with_body: Words = _NONE
    # Bindings of a name. They count outside functions, and anywhere if they bind a function.
    values: Words = _NONE
    # Bindings that count only if they bind a function.
    properties: Words = _NONE
    # Keys of a data format. They count if their value takes further lines.
    keys: Words = _NONE
    anonymous_functions: Words = _NONE
    # Calls, which count if they take a string and then a function: `test("adds", () => {`.
    calls: Words = _NONE
    # The field or child that holds a node's name, where it is not one of the usual fields.
    named_by: Mapping[str, str] = field(default_factory=dict)
    # Nodes that belong to the definition in them, such as `template <class T>`.
    wrappers: Words = _NONE
    # Nodes that belong to the definition below them, as comments do.
    decorators: Words = _NONE
    strings: Words = _NONE

    # Whether the grammar knows all of the language, so that its word alone is enough to report an error.
    is_complete: bool = False
    # A regex for comments, in which brackets are not counted. Empty if brackets need not pair up at all.
    comments: str = rf"//.*|{_BLOCK_COMMENT}"
    # Words that pair up as brackets do.
    word_pairs: tuple[tuple[str, str], ...] = ()
    # A regex for closing words that the grammar takes for plain names when nothing is open.
    closers: str = ""
    has_preprocessor: bool = False
    # Whether functions of one name differ by their parameters.
    has_overloads: bool = False


_JAVASCRIPT = Language(
    "JavaScript",
    "tree_sitter_javascript:language",
    files=_words(".js .jsx .mjs .cjs"),
    interpreters=_words("node nodejs"),
    functions=_words("function_declaration generator_function_declaration method_definition"),
    containers=_words("class_declaration"),
    values=_words("variable_declarator field_definition assignment_expression"),
    properties=_words("pair"),
    anonymous_functions=_words("arrow_function function_expression generator_function"),
    calls=_words("call_expression"),
    wrappers=_words("export_statement"),
    decorators=_words("decorator"),
    strings=_words("string template_string"),
    is_complete=True,
)
_TYPESCRIPT = replace(
    _JAVASCRIPT,
    name="TypeScript",
    grammar="tree_sitter_typescript:language_typescript",
    files=_words(".ts .mts .cts"),
    interpreters=_words("deno bun tsx ts-node"),
    functions=_JAVASCRIPT.functions | _words("function_signature method_signature abstract_method_signature"),
    containers=_words(
        "class_declaration abstract_class_declaration interface_declaration type_alias_declaration enum_declaration "
        "internal_module module"
    ),
    values=_words("variable_declarator public_field_definition assignment_expression property_signature"),
)
_C = Language(
    "C",
    "tree_sitter_c:language",
    files=_words(".c"),
    functions=_words("function_definition preproc_function_def"),
    containers=_words("type_definition"),
    containers_with_body=_words("struct_specifier union_specifier enum_specifier"),
    values=_words("declaration field_declaration preproc_def"),
    strings=_words("string_literal"),
    has_preprocessor=True,
)
_JSON = Language(
    "JSON",
    "tree_sitter_json:language",
    files=_words(".json .jsonc .ipynb .geojson .webmanifest .code-workspace composer.lock pipfile.lock flake.lock"),
    keys=_words("pair"),
    is_complete=True,
)

LANGUAGES = (
    Language(
        "Python",
        "tree_sitter_python:language",
        files=_words(".py .pyi .pyw"),
        interpreters=_words("python pypy uv"),
        functions=_words("function_definition"),
        containers=_words("class_definition type_alias_statement"),
        values=_words("assignment"),
        wrappers=_words("decorated_definition"),
        strings=_words("string"),
        comments=_HASH_COMMENT,
    ),
    _JAVASCRIPT,
    _TYPESCRIPT,
    replace(
        _TYPESCRIPT, name="TSX", grammar="tree_sitter_typescript:language_tsx", files=_words(".tsx"), interpreters=_NONE
    ),
    Language(
        "Go",
        "tree_sitter_go:language",
        files=_words(".go"),
        functions=_words("function_declaration method_declaration"),
        containers=_words("type_spec type_alias"),
        values=_words("var_spec const_spec field_declaration method_elem"),
        anonymous_functions=_words("func_literal"),
        calls=_words("call_expression"),
        strings=_words("raw_string_literal"),
        is_complete=True,
    ),
    Language(
        "Rust",
        "tree_sitter_rust:language",
        files=_words(".rs"),
        functions=_words("function_item function_signature_item macro_definition"),
        containers=_words("struct_item enum_item union_item trait_item impl_item mod_item type_item"),
        values=_words("const_item static_item field_declaration enum_variant"),
        named_by={"impl_item": "type"},
        decorators=_words("attribute_item"),
        strings=_words("string_literal raw_string_literal"),
        is_complete=True,
    ),
    Language(
        "Java",
        "tree_sitter_java:language",
        has_overloads=True,
        files=_words(".java"),
        functions=_words(
            "method_declaration constructor_declaration compact_constructor_declaration "
            "annotation_type_element_declaration"
        ),
        containers=_words(
            "class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration"
        ),
        values=_words("field_declaration constant_declaration enum_constant"),
        anonymous_functions=_words("lambda_expression static_initializer"),
        strings=_words("string_literal"),
        is_complete=True,
    ),
    _C,
    replace(
        _C,
        name="C++",
        grammar="tree_sitter_cpp:language",
        has_overloads=True,
        # A header may be C or C++, and this grammar reads both.
        files=_words(".cc .cpp .cxx .c++ .h .hh .hpp .hxx .ipp .inl .ino"),
        containers=_words("type_definition namespace_definition alias_declaration concept_definition"),
        containers_with_body=_C.containers_with_body | _words("class_specifier"),
        anonymous_functions=_words("lambda_expression"),
        wrappers=_words("template_declaration"),
        strings=_words("string_literal raw_string_literal"),
    ),
    Language(
        "C#",
        "tree_sitter_c_sharp:language",
        has_overloads=True,
        files=_words(".cs .csx"),
        functions=_words(
            "method_declaration constructor_declaration destructor_declaration local_function_statement "
            "operator_declaration conversion_operator_declaration indexer_declaration property_declaration "
            "event_declaration"
        ),
        containers=_words(
            "class_declaration struct_declaration interface_declaration enum_declaration record_declaration "
            "namespace_declaration delegate_declaration"
        ),
        values=_words("variable_declarator enum_member_declaration"),
        anonymous_functions=_words("lambda_expression anonymous_method_expression"),
        named_by={
            "operator_declaration": "operator",
            "conversion_operator_declaration": "type",
            "indexer_declaration": "this",
        },
        wrappers=_words("variable_declaration field_declaration event_field_declaration"),
        strings=_words("verbatim_string_literal raw_string_literal interpolated_string_expression"),
        has_preprocessor=True,
    ),
    Language(
        "Ruby",
        "tree_sitter_ruby:language",
        files=_words(".rb .rake .gemspec .ru gemfile rakefile podfile vagrantfile"),
        interpreters=_words("ruby"),
        functions=_words("method singleton_method"),
        containers=_words("class module"),
        values=_words("assignment"),
        anonymous_functions=_words("do_block block lambda"),
        calls=_words("call"),
        strings=_words("string heredoc_body"),
        closers="end",
        is_complete=True,
        comments=_HASH_COMMENT,
    ),
    Language(
        "PHP",
        "tree_sitter_php:language_php",
        files=_words(".php .phtml"),
        interpreters=_words("php"),
        functions=_words("function_definition method_declaration"),
        containers=_words("class_declaration interface_declaration trait_declaration enum_declaration"),
        containers_with_body=_words("namespace_definition"),
        values=_words("const_element property_element enum_case"),
        anonymous_functions=_words("anonymous_function arrow_function"),
        calls=_words("function_call_expression member_call_expression scoped_call_expression"),
        named_by={"const_element": "name"},
        wrappers=_words("const_declaration property_declaration"),
        strings=_words("string encapsed_string heredoc nowdoc"),
        is_complete=True,
        comments=rf"//.*|#(?!\[).*|{_BLOCK_COMMENT}",
    ),
    Language(
        "Swift",
        "tree_sitter_swift:language",
        has_overloads=True,
        files=_words(".swift"),
        interpreters=_words("swift"),
        functions=_words(
            "function_declaration protocol_function_declaration init_declaration deinit_declaration "
            "subscript_declaration"
        ),
        containers=_words("class_declaration protocol_declaration typealias_declaration"),
        values=_words("property_declaration protocol_property_declaration enum_entry"),
        anonymous_functions=_words("lambda_literal computed_property"),
        calls=_words("call_expression"),
        named_by={"deinit_declaration": "deinit", "subscript_declaration": "subscript"},
        strings=_words("multi_line_string_literal raw_string_literal"),
        has_preprocessor=True,
    ),
    Language(
        "Kotlin",
        "tree_sitter_kotlin:language",
        has_overloads=True,
        files=_words(".kt .kts"),
        functions=_words("function_declaration secondary_constructor anonymous_initializer"),
        containers=_words("class_declaration object_declaration companion_object type_alias"),
        values=_words("property_declaration enum_entry"),
        anonymous_functions=_words("lambda_literal anonymous_function getter setter"),
        calls=_words("call_expression"),
        named_by={
            "secondary_constructor": "constructor",
            "anonymous_initializer": "init",
            "companion_object": "companion",
            "type_alias": "type",
            "property_declaration": "variable_declaration",
            "variable_declaration": "identifier",
            "enum_entry": "identifier",
        },
        decorators=_words("annotation"),
        strings=_words("multiline_string_literal"),
    ),
    Language(
        "Scala",
        "tree_sitter_scala:language",
        has_overloads=True,
        files=_words(".scala .sbt"),
        functions=_words("function_definition function_declaration"),
        containers=_words(
            "class_definition object_definition trait_definition enum_definition type_definition given_definition "
            "package_object"
        ),
        values=_words("val_definition var_definition"),
        anonymous_functions=_words("lambda_expression block"),
        calls=_words("call_expression"),
        strings=_words("string interpolated_string"),
    ),
    Language(
        "Bash",
        "tree_sitter_bash:language",
        files=_words(".sh .bash .bashrc .bash_profile .profile"),
        interpreters=_words("sh bash dash ksh"),
        functions=_words("function_definition"),
        values=_words("variable_assignment"),
        wrappers=_words("redirected_statement"),
        strings=_words("string raw_string ansi_c_string heredoc_redirect"),
        comments=_HASH_COMMENT,
        word_pairs=(("if", "fi"), ("do", "done"), ("case", "esac")),
        closers=r"fi|done|esac|\}",
    ),
    Language(
        "Lua",
        "tree_sitter_lua:language",
        files=_words(".lua .rockspec"),
        interpreters=_words("lua luajit"),
        functions=_words("function_declaration"),
        values=_words("assignment_statement"),
        properties=_words("field"),
        anonymous_functions=_words("function_definition"),
        calls=_words("function_call"),
        named_by={"assignment_statement": "variable_list"},
        strings=_words("string"),
        is_complete=True,
        comments=r"--\[\[(?s:.*?)\]\]|--.*",
    ),
    Language(
        "CSS",
        "tree_sitter_css:language",
        files=_words(".css"),
        functions=_words("rule_set keyframes_statement"),
        containers=_words("media_statement supports_statement at_rule"),
        named_by={
            "rule_set": "selectors",
            "keyframes_statement": "keyframes_name",
            "media_statement": "@media",
            "supports_statement": "@supports",
            "at_rule": "at_keyword",
        },
        comments=_BLOCK_COMMENT,
    ),
    _JSON,
    Language(
        "YAML",
        "tree_sitter_yaml:language",
        files=_words(".yml .yaml"),
        keys=_words("block_mapping_pair"),
        strings=_words("block_scalar"),
        is_complete=True,
        comments="",
    ),
    Language(
        "TOML",
        "tree_sitter_toml:language",
        files=_words(".toml cargo.lock poetry.lock uv.lock pipfile"),
        containers=_words("table table_array_element"),
        keys=_words("pair"),
        named_by=dict.fromkeys(("table", "table_array_element", "pair"), "bare_key dotted_key quoted_key"),
        strings=_words("string"),
        is_complete=True,
        comments=_HASH_COMMENT,
    ),
)

# Suffixes of the files in which a line's indent is a part of its meaning.
_INDENTED = _words(".gd .hs .elm .fs .nim .coffee .sass .styl .pug .haml .slim .pyx")
_BY_FILE = {name: language for language in LANGUAGES for name in language.files}
_BY_INTERPRETER = {name: language for language in LANGUAGES for name in language.interpreters}
# The program, less its version, in `#!/bin/sh` or `#!/usr/bin/env -S python3.12 -u`.
_SHEBANG = re.compile(r"#! *\S*/(?:env +(?:-\S+ +|\w+=\S* +)*)?(?P<program>[a-z-]+)[\d.]*(?:\s|$)")
_SHEBANG_WIDTH = 200


def file_name(document: Document) -> PurePosixPath:
    """The last part of the document's name, in lower case."""
    return PurePosixPath(document.name.replace("\\", "/").rpartition("/")[2].lower())


def indent_is_syntax(document: Document) -> bool:
    if language := language_of(document):
        return language.name in ("Python", "YAML")
    return document.is_cells or file_name(document).suffix in _INDENTED


def language_of(document: Document) -> Language | None:
    if document.is_cells:
        return None
    name = file_name(document)
    if language := _BY_FILE.get(name.name) or _BY_FILE.get(name.suffix):
        return language
    shebang = _SHEBANG.match(document.text, 0, _SHEBANG_WIDTH)
    return _BY_INTERPRETER.get(shebang["program"]) if shebang else None
