// Uses the binding as a game would, and prints what it sees as lines of JSON, for csharp.test.js.
using System;
using System.Collections;
using System.Globalization;
using System.Linq;
using Spinifex;

internal static class Probe
{
    /// <summary>Prints an array of the topic and these values.</summary>
    internal static void Say(string topic, params object?[] values) =>
        Console.WriteLine(ToJson(values.Prepend(topic)));

    /// <summary>Prints what an action throws.</summary>
    internal static void SayFailure(string topic, Action action)
    {
        try
        {
            action();
            Say(topic, "nothing");
        }
        catch (Exception failure)
        {
            string kind = (failure as SpinifexException)?.Result.ToString() ?? failure.GetType().Name;
            Say(topic, kind, failure.Message);
        }
    }

    private static string ToJson(object? value) => value switch
    {
        null => "null",
        bool truth => truth ? "true" : "false",
        string text => $"\"{string.Concat(text.Select(letter => $"\\u{(int)letter:x4}"))}\"",
        Enum choice => ToJson(choice.ToString()),
        Vector3d v => ToJson(new[] { v.X, v.Y, v.Z }),
        Area a => ToJson(new[] { a.MinX, a.MinZ, a.MaxX, a.MaxZ }),
        byte[] bytes => $"\"{Convert.ToBase64String(bytes)}\"",
        IEnumerable items => $"[{string.Join(",", items.Cast<object?>().Select(ToJson))}]",
        _ => Convert.ToDouble(value).ToString("G17", CultureInfo.InvariantCulture),
    };

    private static void Main(string[] args)
    {
        Declarations.Print();
        Play.Pack(args[0]);
        Play.Live(args[1], args[2]);
        Play.Mistakes(args[0]);
        Frames.CountGarbage(args[0]);
    }
}
