// Lint rules for all of the project's JavaScript.

import js from "@eslint/js";
import globals from "globals";

const VIEWER = "crates/backcast-cli/viewer/*.js";

export default [
  { ignores: ["**/target/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error", "max-lines": ["error", 450] } },
  { languageOptions: { globals: globals.browser }, files: ["crates/backcast-cli/viewer/**/*.js"] },
  { languageOptions: { globals: globals.node }, ignores: [VIEWER] },
  {
    files: [VIEWER],
    rules: {
      // Names come from files, and must stay text.
      "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property }))],
    },
  },
];
