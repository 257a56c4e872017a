void run(unknown_type value);
