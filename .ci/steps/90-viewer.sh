# Lints and type-checks the JavaScript, then drives the viewer in a real Chromium.
source .ci/install.sh
need_debian chromium
need_programs
npm ci
npm run lint
npm run types
npm test
