//! Describes each language for the lexer in [`super::program`].

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::token::Token;

pub struct Syntax {
    pub line_comments: &'static [&'static str],
    pub block_comment: Option<(&'static str, &'static str)>,
    pub quotes: &'static str,
    /// The delimiters of strings that may span lines.
    pub long_strings: &'static [(&'static str, &'static str)],
    pub escapes: bool,
    /// True if `'` after a value is an operator, as in MATLAB, and opens no string.
    pub transposes: bool,
    pub quoted_keys: bool,
    pub signs: &'static [(u8, Token)],
}

pub struct Language {
    names: &'static [&'static str],
    pub syntax: Syntax,
    pub any_case: bool,
    keywords: &'static str,
    types: &'static str,
    constants: &'static str,
}

const HASH: Syntax = Syntax {
    line_comments: &["#"],
    block_comment: None,
    quotes: "\"'",
    long_strings: &[],
    escapes: true,
    transposes: false,
    quoted_keys: false,
    signs: &[],
};
const SLASHES: Syntax = Syntax { line_comments: &["//"], block_comment: Some(("/*", "*/")), ..HASH };
const TRIPLE_QUOTES: &[(&str, &str)] = &[("\"\"\"", "\"\"\""), ("'''", "'''")];
const DOLLAR: &[(u8, Token)] = &[(b'$', Token::Variable)];
const AT: &[(u8, Token)] = &[(b'@', Token::Preprocessor)];
const DIRECTIVE: &[(u8, Token)] = &[(b'#', Token::Preprocessor)];
const BARE: Language = Language { names: &[], syntax: HASH, any_case: false, keywords: "", types: "", constants: "" };

pub const PYTHON: &Language = &LANGUAGES[0];
pub const VALUES: &Language = &LANGUAGES[1];

const LANGUAGES: &[Language] = &[
    Language {
        names: &["python", "py", "python3", "ipython", "cython", "snakemake", "easyconfig"],
        syntax: Syntax { long_strings: TRIPLE_QUOTES, signs: AT, ..HASH },
        keywords: "and as assert async await break class continue def del elif else except finally for from global if \
                   import in is lambda nonlocal not or pass raise return try while with yield",
        types: "bool bytes complex dict float int list object set str tuple",
        constants: "True False None self",
        ..BARE
    },
    Language {
        names: &["hcl", "terraform"],
        syntax: Syntax { long_strings: TRIPLE_QUOTES, ..HASH },
        constants: "true false null inf nan",
        ..BARE
    },
    Language {
        names: &["c", "h", "cpp", "c++", "cxx", "cc", "hpp", "cuda", "cu", "hip", "opencl", "sycl"],
        syntax: Syntax { signs: DIRECTIVE, ..SLASHES },
        keywords: "alignas auto break case catch class const constexpr continue decltype default delete do else enum \
                   explicit extern for friend goto if inline mutable namespace new noexcept operator override private \
                   protected public register restrict return sizeof static static_assert static_cast struct switch \
                   template throw try typedef typename union using virtual volatile while __global__ __device__ \
                   __host__ __shared__ __constant__ __managed__ __restrict__ __kernel",
        types: "bool char double float int long short signed unsigned void size_t ssize_t ptrdiff_t int8_t int16_t \
                int32_t int64_t uint8_t uint16_t uint32_t uint64_t FILE dim3 cudaError_t cudaStream_t cudaEvent_t",
        constants: "true false NULL nullptr this threadIdx blockIdx blockDim gridDim warpSize",
        ..BARE
    },
    Language {
        names: &["fortran", "f90", "f95", "f03", "f08", "f", "f77"],
        syntax: Syntax { line_comments: &["!"], escapes: false, signs: DIRECTIVE, ..HASH },
        any_case: true,
        keywords: "allocatable allocate associate call case close concurrent contains continue cycle deallocate \
                   dimension do elemental else elseif end enddo endif exit external forall format function if implicit \
                   in include inout intent interface module none only open optional out parameter pointer print \
                   private procedure program public pure read recursive result return save select stop subroutine \
                   target then use where while write and or not",
        types: "character class complex double integer logical precision real type",
        constants: "true false",
    },
    Language {
        names: &["cmake"],
        syntax: Syntax { quotes: "\"", block_comment: Some(("#[[", "]]")), signs: DOLLAR, ..HASH },
        keywords: "if elseif else endif foreach endforeach while endwhile function endfunction macro endmacro return \
                   AND OR NOT",
        types: "CACHE COMPONENTS DESTINATION INTERFACE LANGUAGES PRIVATE PUBLIC REQUIRED SHARED STATIC TARGETS VERSION",
        constants: "ON OFF TRUE FALSE",
        ..BARE
    },
    Language {
        names: &["tcl", "modulefile"],
        syntax: Syntax { quotes: "\"", signs: DOLLAR, ..HASH },
        keywords: "append break catch continue else elseif eval exec expr for foreach global if lappend proc puts \
                   return set source switch while",
        types: "conflict module prepend prereq setenv unsetenv path whatis",
        ..BARE
    },
    Language {
        names: &["lua"],
        syntax: Syntax {
            line_comments: &["--"],
            block_comment: Some(("--[[", "]]")),
            long_strings: &[("[[", "]]"), ("[==[", "]==]")],
            ..HASH
        },
        keywords: "and break do else elseif end for function goto if in local not or repeat return then until while",
        constants: "true false nil",
        ..BARE
    },
    Language {
        names: &["r", "rscript", "splus"],
        keywords: "break else for function if in next repeat return while",
        constants: "TRUE FALSE NULL NA NaN Inf",
        ..BARE
    },
    Language {
        names: &["julia", "jl"],
        syntax: Syntax {
            block_comment: Some(("#=", "=#")),
            long_strings: &[("\"\"\"", "\"\"\"")],
            transposes: true,
            signs: AT,
            ..HASH
        },
        keywords: "abstract begin break catch const continue do else elseif end export finally for function global if \
                   import in let local macro module mutable quote return struct try using where while",
        types: "Any Array Bool Dict Float32 Float64 Int Int32 Int64 Matrix String Vector",
        constants: "true false nothing missing",
        ..BARE
    },
    Language {
        names: &["json", "jsonc", "json5", "jsonl"],
        syntax: Syntax { quoted_keys: true, ..SLASHES },
        constants: "true false null",
        ..BARE
    },
    Language {
        names: &["matlab", "octave"],
        syntax: Syntax {
            line_comments: &["%"],
            block_comment: Some(("%{", "%}")),
            escapes: false,
            transposes: true,
            ..HASH
        },
        keywords: "break case catch classdef continue else elseif end for function global if otherwise parfor return \
                   spmd switch try while",
        constants: "true false",
        ..BARE
    },
    Language {
        names: &["rust", "rs"],
        syntax: Syntax { quotes: "\"", ..SLASHES },
        keywords: "as async await break const continue crate dyn else enum extern fn for if impl in let loop match mod \
                   move mut pub ref return static struct trait type unsafe use where while",
        types: "bool char f32 f64 i8 i16 i32 i64 isize str u8 u16 u32 u64 usize Option Result Self String Vec",
        constants: "true false self None",
        ..BARE
    },
    Language {
        names: &["go", "golang"],
        syntax: Syntax { long_strings: &[("`", "`")], ..SLASHES },
        keywords: "break case chan const continue default defer else for func go if import interface map package range \
                   return select struct switch type var",
        types: "bool byte error float32 float64 int int32 int64 rune string uint",
        constants: "true false nil",
        ..BARE
    },
    Language {
        names: &["javascript", "js", "typescript", "ts", "java", "groovy", "nextflow", "scala", "kotlin"],
        syntax: Syntax { long_strings: &[("\"\"\"", "\"\"\""), ("`", "`")], signs: AT, ..SLASHES },
        keywords: "async await break case catch class const continue def default do else export extends final finally \
                   for function if implements import instanceof interface let new package private protected public \
                   return static switch throw throws try typeof val var while",
        types: "boolean byte char double float int long void String",
        constants: "true false null undefined this",
        ..BARE
    },
    Language {
        names: &["perl", "pl", "ruby", "rb", "awk"],
        syntax: Syntax { signs: &[(b'$', Token::Variable), (b'@', Token::Variable)], ..HASH },
        keywords: "begin class def do else elsif end for foreach if last module my next our package print require \
                   rescue return sub unless until use while BEGIN END",
        constants: "true false nil undef",
        ..BARE
    },
    Language {
        names: &["powershell", "pwsh", "ps1"],
        syntax: Syntax { block_comment: Some(("<#", "#>")), escapes: false, signs: DOLLAR, ..HASH },
        any_case: true,
        keywords: "catch else elseif foreach function if in param return switch try while",
        ..BARE
    },
    Language {
        names: &["sql", "mysql", "postgresql"],
        syntax: Syntax { line_comments: &["--"], escapes: false, ..SLASHES },
        any_case: true,
        keywords: "alter and as by create database delete distinct drop from grant group having in index insert into \
                   join key left like limit not on or order primary select set table to union update values where with",
        types: "bigint boolean date float int integer text timestamp varchar",
        constants: "true false null",
    },
    Language {
        names: &["tex", "latex"],
        syntax: Syntax { line_comments: &["%"], quotes: "", signs: &[(b'\\', Token::Keyword)], ..HASH },
        ..BARE
    },
    Language { names: &["css"], syntax: Syntax { line_comments: &[], signs: AT, ..SLASHES }, ..BARE },
];

pub fn named(name: &str) -> Option<&'static Language> {
    LANGUAGES.iter().find(|language| language.names.contains(&name))
}

/// A language's reserved words and signs, ready to be looked up.
pub struct Vocabulary {
    words: FxHashMap<&'static str, Token>,
    any_case: bool,
    /// For each byte, whether a comment, a string or a marked word can start with it.
    openers: [bool; 256],
}

impl Language {
    pub fn vocabulary(&self) -> &'static Vocabulary {
        static ALL: [OnceLock<Vocabulary>; LANGUAGES.len()] = [const { OnceLock::new() }; LANGUAGES.len()];
        let row = LANGUAGES.iter().take_while(|language| language.names != self.names).count();
        ALL[row].get_or_init(|| {
            let lists = [(self.keywords, Token::Keyword), (self.types, Token::Type), (self.constants, Token::Constant)];
            let words = lists.into_iter().flat_map(|(list, token)| list.split(' ').map(move |word| (word, token)));
            let mut openers = [false; 256];
            self.syntax.openers().for_each(|byte| openers[usize::from(byte)] = true);
            Vocabulary { words: words.collect(), any_case: self.any_case, openers }
        })
    }
}

impl Syntax {
    fn openers(&self) -> impl Iterator<Item = u8> {
        let pairs = self.block_comment.iter().chain(self.long_strings).map(|(open, _)| open);
        let first_bytes = pairs.chain(self.line_comments).filter_map(|open| open.bytes().next());
        first_bytes.chain(self.quotes.bytes()).chain(self.signs.iter().map(|(sign, _)| *sign))
    }
}

impl Vocabulary {
    pub fn may_open(&self, byte: u8) -> bool {
        self.openers[usize::from(byte)]
    }

    pub fn get(&self, word: &str) -> Option<Token> {
        if self.any_case { self.words.get(word.to_ascii_lowercase().as_str()) } else { self.words.get(word) }.copied()
    }
}
