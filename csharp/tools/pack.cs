// Packs the C# library with its native libraries, as FOLDER/Backcast.VERSION.nupkg and the Unity package FOLDER/io.backcast.
//
//   dotnet csharp/tools/pack.cs FOLDER [TARGET | TARGET=LIBRARY]...
//
// A TARGET is Rust's name for a platform, and is built with Cargo unless its LIBRARY is given. The default is this machine.
#:property PublishAot=false

using System.ComponentModel;
using System.Diagnostics;
using System.Security.Cryptography;
using System.Text;

const string UnityName = "io.backcast";
Platform windows = new("win-x64", "backcast_capi.dll", "Windows", "Win64", "x86_64");
Dictionary<string, Platform> platforms = new()
{
    ["x86_64-unknown-linux-gnu"] = new("linux-x64", "libbackcast_capi.so", "Linux", "Linux64", "x86_64"),
    ["aarch64-unknown-linux-gnu"] = new("linux-arm64", "libbackcast_capi.so", null, null, null),
    ["x86_64-pc-windows-msvc"] = windows,
    ["x86_64-pc-windows-gnu"] = windows,
    ["x86_64-apple-darwin"] = new("osx-x64", "libbackcast_capi.dylib", "OSX", "OSXUniversal", "x86_64"),
    ["aarch64-apple-darwin"] = new("osx-arm64", "libbackcast_capi.dylib", "OSX", "OSXUniversal", "ARM64"),
};
string root = Path.GetFullPath("../..", (string)AppContext.GetData("EntryPointFileDirectoryPath")!);
string scratch = Directory.CreateTempSubdirectory().FullName;
try
{
    if (args is [] || args[0].StartsWith('-'))
    {
        throw new ArgumentException("usage: dotnet csharp/tools/pack.cs FOLDER [TARGET | TARGET=LIBRARY]...");
    }
    Pack(Path.GetFullPath(args[0]), args[1..]);
    return 0;
}
catch (Exception error) when (error is ArgumentException or IOException or UnauthorizedAccessException or Win32Exception)
{
    Console.Error.WriteLine($"error: {error.Message}");
    return 1;
}
finally
{
    Directory.Delete(scratch, recursive: true);
}

void Pack(string folder, string[] targets)
{
    string natives = Path.Combine(scratch, "runtimes"), project = Path.Combine(root, "csharp/Backcast/Backcast.csproj");
    var libraries = new Dictionary<Platform, string>();
    foreach (string[] target in (targets is [] ? [Host()] : targets).Select(target => target.Split('=', 2)))
    {
        Platform platform = platforms.GetValueOrDefault(target[0])
            ?? throw new ArgumentException($"{target[0]} is none of {string.Join(", ", platforms.Keys)}");
        libraries.Add(platform, target is [_, string given] ? given : Path.Combine(Build(target[0]), platform.File));
        Copy(libraries[platform], Path.Combine(natives, platform.Rid, "native", platform.File));
    }
    string version = Run("dotnet", "msbuild", project, "-getProperty:Version");
    Run("dotnet", "pack", project, "--disable-build-servers", "--output", folder, $"-p:NativeLibraries={natives}");

    string unity = Path.Combine(folder, UnityName);
    if (Directory.Exists(unity))
    {
        Directory.Delete(unity, recursive: true);
    }
    WriteUnityPackage(unity, version, libraries);
    Console.WriteLine($"Wrote {Path.Combine(folder, $"Backcast.{version}.nupkg")} and {unity}");
}

string Host() => Run("rustc", "--print", "host-tuple");

// Returns the folder of the library.
string Build(string target)
{
    // Naming this machine as the target would build everything again, in another folder.
    string[] cross = target == Host() ? [] : ["--target", target];
    Run("cargo", ["build", "--release", "--locked", "-p", "backcast-capi", "--target-dir", "target", .. cross]);
    return Path.Combine(root, "target", cross is [] ? "" : target, "release");
}

void WriteUnityPackage(string package, string version, Dictionary<Platform, string> libraries)
{
    var importers = new Dictionary<string, string> { ["Runtime/Backcast.dll"] = PluginImporter(("Any:", true, "{}")) };
    foreach (string file in (string[])["Backcast.dll", "Backcast.xml"])
    {
        Copy(Path.Combine(root, "csharp/Backcast/bin/Release/netstandard2.0", file), Path.Combine(package, "Runtime", file));
    }
    foreach (string file in (string[])["csharp/README.md", "LICENSE-MIT", "LICENSE-APACHE"])
    {
        Copy(Path.Combine(root, file), Path.Combine(package, Path.GetFileName(file)));
    }
    foreach ((Platform platform, string library) in libraries.Where(pair => pair.Key.UnityPlayer != null))
    {
        string path = $"Runtime/Plugins/{platform.Rid}/{platform.File}", cpu = $"\n        CPU: {platform.UnityCpu}";
        Copy(library, Path.Combine(package, path));
        importers[path] = PluginImporter(
            ("Any:", false, "{}"),
            ("Editor: Editor", true, $"{cpu}\n        DefaultValueInitialized: true\n        OS: {platform.UnityEditor}"),
            ($"Standalone: {platform.UnityPlayer}", true, cpu));
    }
    File.WriteAllText(Path.Combine(package, "package.json"), $$"""
        {
          "name": "{{UnityName}}",
          "version": "{{version}}",
          "displayName": "Backcast",
          "description": "Lag-compensated hit detection for game servers.",
          "license": "MIT OR Apache-2.0"
        }

        """);

    // Unity ignores a file without a .meta in a package that it cannot write to. Its GUID must outlast a new version.
    foreach (string entry in Directory.GetFileSystemEntries(package, "*", SearchOption.AllDirectories))
    {
        string path = Path.GetRelativePath(package, entry).Replace('\\', '/');
        string guid = Convert.ToHexStringLower(SHA256.HashData(Encoding.UTF8.GetBytes($"{UnityName}/{path}")), 0, 16);
        string importer = Directory.Exists(entry) ? "folderAsset: yes\n" : importers.GetValueOrDefault(path, "");
        File.WriteAllText(entry + ".meta", $"fileFormatVersion: 2\nguid: {guid}\n{importer}");
    }
}

static string PluginImporter(params (string Name, bool IsEnabled, string Settings)[] platforms) =>
    "PluginImporter:\n  serializedVersion: 2\n  platformData:\n" + string.Concat(platforms.Select(platform =>
        $"  - first:\n      {platform.Name}\n    second:\n      enabled: {(platform.IsEnabled ? 1 : 0)}\n      settings: {platform.Settings}\n"));

static void Copy(string from, string to)
{
    Directory.CreateDirectory(Path.GetDirectoryName(to)!);
    File.Copy(from, to);
}

string Run(string program, params string[] arguments)
{
    using Process process = Process.Start(new ProcessStartInfo(program, arguments) { WorkingDirectory = root, RedirectStandardOutput = true })!;
    string output = process.StandardOutput.ReadToEnd().Trim();
    process.WaitForExit();
    return process.ExitCode == 0 ? output : throw new IOException($"{program} {string.Join(' ', arguments)} failed\n{output}");
}

/// <summary>What .NET and Unity call a platform. Unity has no player for some.</summary>
internal sealed record Platform(string Rid, string File, string? UnityEditor, string? UnityPlayer, string? UnityCpu);
