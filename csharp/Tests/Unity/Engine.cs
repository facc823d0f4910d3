// A stand-in for the few types of Unity that the manual's recipe uses, with the names that Unity gives them.
using Numerics = System.Numerics;

namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z)
        {
            this.x = x;
            this.y = y;
            this.z = z;
        }

        public static Vector3 zero => new Vector3();

        public float this[int axis]
        {
            set { this = new Vector3(axis == 0 ? value : x, axis == 1 ? value : y, axis == 2 ? value : z); }
        }

        public static Vector3 operator +(Vector3 a, Vector3 b) => new Vector3(a.x + b.x, a.y + b.y, a.z + b.z);

        public static Vector3 operator -(Vector3 a, Vector3 b) => a + b * -1;

        public static Vector3 operator *(Vector3 a, float factor) => new Vector3(a.x * factor, a.y * factor, a.z * factor);
    }

    public struct Quaternion
    {
        private Numerics.Quaternion inner;

        public float x => inner.X;
        public float y => inner.Y;
        public float z => inner.Z;
        public float w => inner.W;

        public static Quaternion AngleAxis(float degrees, Vector3 axis) => new Quaternion
        {
            inner = Numerics.Quaternion.CreateFromAxisAngle(new Numerics.Vector3(axis.x, axis.y, axis.z), degrees * (float)System.Math.PI / 180),
        };

        public static Quaternion Inverse(Quaternion turn) => new Quaternion { inner = Numerics.Quaternion.Inverse(turn.inner) };

        public static Quaternion operator *(Quaternion a, Quaternion b) => new Quaternion { inner = a.inner * b.inner };

        public static Vector3 operator *(Quaternion turn, Vector3 vector)
        {
            Numerics.Vector3 turned = Numerics.Vector3.Transform(new Numerics.Vector3(vector.x, vector.y, vector.z), turn.inner);
            return new Vector3(turned.X, turned.Y, turned.Z);
        }
    }

    public struct Ray
    {
        public Vector3 origin, direction;
    }

    // The recipe must tell this from backcast's.
    public struct Pose
    {
    }

    public static class Time
    {
        public static float fixedDeltaTime => 0.02f;
    }

    public sealed class Transform
    {
        public Vector3 position, lossyScale;
        public Quaternion rotation;
    }

    public sealed class Mesh
    {
        public Vector3[] vertices;
        public int[] triangles;
    }

    public sealed class MeshCollider
    {
        public Transform transform;
        public Mesh sharedMesh;
    }

    public sealed class CapsuleCollider
    {
        public Transform transform;
        public Vector3 center;
        public float radius, height;
        public int direction;
    }
}
