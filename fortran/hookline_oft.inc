#if 0
! The Open FUSION Toolkit's stack markers, served by Hookline. Include this file in place of the
! marker macros of its local.h, and link with -lhookline.
#endif
#undef DEBUG_STACK_PUSH
#undef DEBUG_STACK_POP
#undef DEBUG_STACK_PRINT
#undef DEBUG_PROFILE_PRINT
#undef HOOKLINE_OFT_FILE
#ifdef __FILE_NAME__
#define HOOKLINE_OFT_FILE __FILE_NAME__
#else
#define HOOKLINE_OFT_FILE __FILE__
#endif
#if defined(OFT_PROFILE)
#define DEBUG_STACK_PUSH CALL hookline_oft_time(HOOKLINE_OFT_FILE,__LINE__)
#define DEBUG_PROFILE_PRINT CALL hookline_oft_profile()
#elif defined(OFT_STACK)
#define DEBUG_STACK_PUSH CALL hookline_oft_push(HOOKLINE_OFT_FILE,__LINE__)
#define DEBUG_PROFILE_PRINT CALL hookline_oft_summary()
#else
#define DEBUG_STACK_PUSH
#define DEBUG_PROFILE_PRINT
#endif
#if defined(OFT_STACK) || defined(OFT_PROFILE)
#define DEBUG_STACK_POP CALL hookline_oft_pop()
#define DEBUG_STACK_PRINT CALL hookline_oft_print()
#else
#define DEBUG_STACK_POP
#define DEBUG_STACK_PRINT
#endif
