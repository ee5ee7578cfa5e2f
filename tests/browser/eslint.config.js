import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    files: ["themes/**", "src/**"],
    languageOptions: {
      sourceType: "script",
      globals: {
        ...globals.browser,
        runbook: "readonly",
        searchIndex: "readonly",
        searchPassage: "readonly",
        searchSpelling: "readonly",
      },
    },
    rules: { "no-redeclare": ["error", { builtinGlobals: false }] },
  },
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
