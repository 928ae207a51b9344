public class OnBoot {}
