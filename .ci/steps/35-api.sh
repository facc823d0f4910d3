# The library's public API is the one that api/backcast.txt lists.
source .ci/api/check.sh
list_rust_api backcast --features mint,serde | check_api backcast
