using System;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using Spinifex;

/// <summary>What the binding believes of spinifex.h, as the runtime lays it out.</summary>
internal static class Declarations
{
    private const BindingFlags Any = BindingFlags.Public | BindingFlags.NonPublic;

    internal static void Print()
    {
        foreach (Type type in typeof(World).Assembly.GetTypes().Where(t => t.Namespace == "Spinifex"))
        {
            if (type.IsLayoutSequential && !type.IsNested && !type.IsEnum && IsPlainData(type))
            {
                Probe.Say("struct", type.Name, Marshal.SizeOf(type), FieldsOf(type).Select(field =>
                    new object[] { field.Name, (long)Marshal.OffsetOf(type, field.Name), KindOf(field.FieldType) }));
            }
            foreach (FieldInfo field in type.GetFields().Where(field => field.IsLiteral))
            {
                Probe.Say("constant", $"{type.Name}.{field.Name}", field.GetRawConstantValue());
            }
            foreach (MethodInfo method in type.GetMethods(Any | BindingFlags.Static))
            {
                if (method.Attributes.HasFlag(MethodAttributes.PinvokeImpl))
                {
                    Probe.Say("function", method.Name, KindOf(method.ReturnType),
                        method.GetParameters().Select(parameter => KindOf(parameter.ParameterType)));
                }
            }
        }
    }

    private static FieldInfo[] FieldsOf(Type type) => type.GetFields(Any | BindingFlags.Instance);

    private static bool IsPlainData(Type type) =>
        FieldsOf(type).All(field => field.FieldType.IsValueType || field.FieldType.IsPointer);

    /// <summary>"int32", "double", "pointer" and so on. A struct of numbers has the kind of its first.</summary>
    private static string KindOf(Type type) => type switch
    {
        _ when type == typeof(void) => "void",
        _ when !type.IsValueType || type == typeof(IntPtr) => "pointer",
        _ when type == typeof(UIntPtr) => "size",
        _ when type == typeof(float) => "float",
        _ when type == typeof(double) => "double",
        { IsEnum: true } => KindOf(type.GetEnumUnderlyingType()),
        { IsPrimitive: true } => $"int{8 * Marshal.SizeOf(type)}",
        _ => KindOf(FieldsOf(type)[0].FieldType),
    };
}
