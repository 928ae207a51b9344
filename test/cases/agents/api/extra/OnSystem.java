public class OnSystem {}
