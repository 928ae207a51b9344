public class FromManifest {}
