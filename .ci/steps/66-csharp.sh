# The C# package: its declarations are current, and programs that install it from a local feed pass on .NET and on Mono.
# Every build runs the compiler's analyzers, with warnings as errors.
source .ci/install.sh
source .ci/api/check.sh
need_debian build-essential mono-devel
need_dotnet
root=$PWD
work=$(mktemp -d)
trap 'dotnet build-server shutdown > /dev/null; rm -rf "$work"' EXIT
# A package is cached by its version, so an older pack would stand in for this one.
export NUGET_PACKAGES=$work/packages
tests=$root/csharp/Tests/bin/Release

dotnet csharp/tools/generate.cs | diff csharp/Backcast/Interop/Native.g.cs -
dotnet csharp/tools/api.cs | check_api csharp
dotnet csharp/tools/pack.cs "$work/feed"
dotnet build csharp/Tests --configuration Release --source "$work/feed" --verbosity quiet

need_programs
cd "$work"
"$root/target/debug/backcast" demo --out trace > /dev/null 2>&1
"$root/target/debug/backcast" replay trace > answers.csv 2> /dev/null
arguments=("$root/crates/backcast-capi/include/backcast/backcast.h" trace answers.csv)
dotnet "$tests/net10.0/Tests.dll" "${arguments[@]}"
mono "$tests/net48/Tests.exe" "${arguments[@]}"

# Prints the manual's C# block of this number.
block() { awk -v wanted="$1" '/^```/ { inside = 0 } inside { print } /^```csharp/ { inside = ++seen == wanted }' "$root/docs/csharp.md"; }
cp "$root/csharp/Directory.Build.props" .
sed -i "s|\$(MSBuildThisFileDirectory)..|$root|" Directory.Build.props
for number in 1 2 3; do
  { printf '#:package Backcast@*\n#:property PublishAot=false\n#:property RestoreSources=%s\n' "$work/feed"; block $number; } > manual$number.cs
  # The comments after its calls are what it prints.
  dotnet manual$number.cs | diff <(block $number | sed -n 's|.*); // ||p') -
done

# The Unity recipe, with the Unity package's own files and a stand-in for the engine. It is compiled ahead of time, and
# run with the just-in-time compiler off.
mkdir unity
cp feed/io.backcast/Runtime/{Backcast.dll,Plugins/linux-*/libbackcast_capi.so} unity
cp /usr/lib/mono/4.5/{mscorlib,System,System.Core,System.Numerics,Facades/netstandard}.dll unity
# System.dll, compiled ahead of time, does not load without these.
cp /usr/lib/mono/4.5/{System.Configuration,System.Security,System.Xml,Mono.Security}.dll unity
block 4 > unity/Recipe.cs
mcs -warnaserror -out:unity/Game.exe -r:unity/{Backcast,netstandard,System.Numerics}.dll unity/Recipe.cs "$root/csharp/Tests/Unity/"*.cs
for assembly in unity/*.{dll,exe}; do
  MONO_PATH=unity mono --aot=full "$assembly" > /dev/null
done
MONO_PATH=unity mono --full-aot unity/Game.exe

cd "$root"
bench/guests/build.sh target/release/libbackcast_capi.so "$work/guests"
BACKCAST_GUESTS=$work/guests cargo run --quiet --manifest-path bench/Cargo.toml --bin suites -- languages --small --csv 2> /dev/null |
  cut -d, -f4 | sort | uniq -c | grep -c ' 12 backcast' | grep -x 4
