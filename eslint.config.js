import js from "@eslint/js";
import globals from "globals";

// These would let users' text become markup.
const markupSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe"];

export default [
  { ignores: ["build*/", "web/page/vendor/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-restricted-properties": ["error", ...markupSinks.map((property) => ({ property }))],
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  { files: ["tests/**", "bench/**"], languageOptions: { globals: globals.node } },
];
